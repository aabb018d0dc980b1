// Netpbm, NPY, images in their own type, and kernels.

#include <numeric>

#include "trilume/io/image_file.h"

#include "support/device_test.h"
#include "support/npy_file.h"
#include "support/picture_files.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Byte = std::uint8_t;
using Word = std::uint16_t;

class ImageFormats : public DeviceTest {
 protected:
  template <class T>
  std::vector<T> read(const std::string& bytes) {
    return download(
        std::get<Image<T>>(load_any_image(context(), folder.write("a", bytes))).values());
  }
  auto reading(const std::string& bytes) {
    return [this, bytes] { decode_any_image(context(), bytes, "a"); };
  }
  template <class T>
  std::string saved(const std::vector<T>& values, int width, int channels,
                    const std::string& name) {
    const Buffer<T> there = upload(values);
    const int height = static_cast<int>(values.size()) / width / channels;
    save_image(context(), ImageView(there.data(), width, height, channels, GetParam()),
               folder.path() / name);
    return read_whole_file(folder.path() / name);
  }

  ScratchFolder folder;
};
TRILUME_ON_EACH_DEVICE(ImageFormats);

TEST_P(ImageFormats, ReadsEveryKindOfNetpbm) {
  EXPECT_THAT(read<Byte>("P1\n3 1\n10 1"), ElementsAre(0, 255, 0));
  EXPECT_THAT(read<Byte>("P2 # c\n2 1 # d\n15\n15\n 5\n"), ElementsAre(255, 85));
  EXPECT_THAT(read<Word>("P3 1 1 65535 1 300 65535"), ElementsAre(1, 300, 65535));
  EXPECT_THAT(read<Byte>("P4 2 2\n\x80\x40"), ElementsAre(0, 255, 255, 0));
  EXPECT_THAT(read<Byte>("P5 3 1 255\n\n #"), ElementsAre(10, 32, 35));
  EXPECT_THAT(read<Byte>("P5\r\n2 1\r\n255\r\n\x01\x02"), ElementsAre(1, 2));
  EXPECT_THAT(read<Word>("P5 2 1 1023\n\x03\xFF\x01\x00"s), ElementsAre(65535, 16400));
  EXPECT_THAT(read<Word>("P6 1 1 65535\n\x01\x02\x03\x04\xFF\x00"s),
              ElementsAre(0x102, 0x304, 0xFF00));
  EXPECT_THAT(download(decode_image<Byte>(context(), "P2 1 1 65535 514", "a").values()),
              ElementsAre(2));
}

TEST_P(ImageFormats, RefusesBadNetpbm) {
  EXPECT_THAT(reading("P5 2 2 255\nabc"), throws<ParseError>("cut short"));
  EXPECT_THAT(reading("P2 2 1 255\n100 "), throws<ParseError>("cut short"));
  EXPECT_THAT(reading("P5 1 1 255\nab"), throws<ParseError>("more than 1x1"));
  EXPECT_THAT(reading("P5 1 1 255\naP5 1 1 255\nb"), throws<ParseError>("several pictures"));
  EXPECT_THAT(reading("P2 2 1 9\n1\n10"), throws<ParseError>("a:3: row 0 has 10"));
  EXPECT_THAT(reading("P2 1 1 9\n1.5"), throws<ParseError>("a:2: a pixel cannot be '1.5'"));
  EXPECT_THAT(reading("P5 -1 1 255\n"), throws<ParseError>("the width cannot be"));
  EXPECT_THAT(reading("P5 1 1 0\na"), throws<ParseError>("from 1 to 65535"));
  EXPECT_THAT(reading("P5 90000 90000 255\na"), throws<ParseError>("the limit is"));
}

TEST_P(ImageFormats, ReadsNpyInItsOwnTypeOrAsFloat32) {
  EXPECT_THAT(read<Word>(npy_file<Word>("'>u2'", "(1, 2)", {0x100, 0x200})), ElementsAre(1, 2));
  EXPECT_THAT(read<Byte>(npy_file<Byte>("'|u1'", "(2, 1, 3)", {1, 2, 3, 4, 5, 6}, true)),
              ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(warnings(), testing::IsEmpty());
  EXPECT_THAT(read<float>(npy_file<std::int16_t>("'<i2'", "(1, 2)", {-3, 4})), ElementsAre(-3, 4));
  EXPECT_THAT(read<float>(npy_file<double>("'<f8'", "(1, 1)", {0.5})), ElementsAre(0.5));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("int16 is read as float32"), HasSubstr("float64")));
  EXPECT_THAT(reading(npy_file("'|u1'", "(3, 1, 5)", std::vector<Byte>(15))),
              throws<ParseError>("its shape is (3, 1, 5)"));
  EXPECT_THAT(reading(npy_file<float>("'<c8'", "(1, 1)", {1, 2})),
              throws<ParseError>("not an image's numbers"));
  EXPECT_THAT(reading(npy_file<Byte>("'|u1'", "(2, 2)", {1})), throws<ParseError>("cut short"));
}

TEST_P(ImageFormats, KeepsSixteenBits) {
  const std::vector<Word> values{1, 258, 65535, 4, 5, 60000};
  EXPECT_EQ(read<Word>(PngPicture{.width = 2, .height = 1, .bits = 16, .values = values}.encode()),
            values);
  for (const char* name : {"a.png", "a.ppm", "a.npy"})
    EXPECT_EQ(read<Word>(saved(values, 2, 3, name)), values);
  EXPECT_EQ(saved<Word>({258}, 1, 1, "a.pgm"), "P5\n1 1\n65535\n\x01\x02");
  EXPECT_EQ(saved<Byte>({7}, 1, 1, "a.ppm"), "P6\n1 1\n255\n\x07\x07\x07");
  EXPECT_THAT([&] { saved(values, 2, 3, "b.jpg"); }, throws<FileError>("cannot hold 16 bits"));
  EXPECT_THAT([&] { saved(values, 2, 3, "b.pgm"); },
              throws<FileError>("1 channel, and the image has 3"));
}

TEST_P(ImageFormats, JpegIsCloseAndCanBeLong) {
  std::vector<Byte> values(3 * 900 * 900);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 100 + 40 * (i % 3) + i * i % 23;
  const std::string file = saved(values, 900, 3, "a.jpg");
  EXPECT_GT(file.size(), 1 << 18);
  const double error =
      std::transform_reduce(values.begin(), values.end(), read<Byte>(file).begin(), 0.0,
                            std::plus(), [](int a, int b) { return std::abs(a - b); });
  EXPECT_LT(error / static_cast<double>(values.size()), 4);
  EXPECT_THAT([&] { saved(values, 900, 4, "b.jpg"); }, throws<FileError>("1 or 3 channels"));
}

TEST(KernelFile, ReadsTheWaysThatPeopleWriteAMatrix) {
  const ScratchFolder folder;
  for (const std::string& text :
       {"0.5,-1,2\n0,1e1,4\n"s, "\xEF\xBB\xBF# blur\r\n 1/2, -1, +2\r\n,,\r\n0,\"10\",4"s,
        "0,5;-1;2\r0;10;4\r"s, "0,5\t-1\t2\n0\t10\t4\n"s, "0.5\t,-1\t,2\n0\t,10\t,4\n"s,
        "1/2\t\u22121\t\"4/2\"\n0\t10\t4"s, ".5  -1 2\n0 10   4 # end"s,
        "// blur\n0.5,-1,2,\n0,10,4,\n"s, "sep=;\n;0,5;-1;2;;\n;0;10;4;;\n"s,
        npy_file<double>("'<f8'", "(2, 3)", {0.5, -1, 2, 0, 10, 4})}) {
    const Filter kernel = load_kernel(Context(), folder.write("k.csv", text));
    EXPECT_EQ(kernel.width(), 3) << text;
    EXPECT_THAT(kernel.weights(), ElementsAre(0.5, -1, 2, 0, 10, 4)) << text;
  }
}

TEST(KernelFile, RefusesWhatItCouldMisread) {
  const ScratchFolder folder;
  for (const auto& [text, message] :
       {std::pair{"1,2\n3\n", "k.csv:2: this row has 1 weights"},
        {"a,b\n1,2\n", "k.csv:1: 'a' is not a finite number; a kernel has no header"},
        {"1,,2\n", "a weight is missing"},
        {"1,2,3\n3,4,\n", "k.csv:2: this row has 2 weights"},
        {"1;2\n#WERT!;3\n", "k.csv:2: '#WERT!'"},
        {"1,2\n#DIV/0!,3\n", "k.csv:2: '#DIV/0!'"},
        {"1,#N/A\n", "'#N/A'"},
        {"0,25\n0,5\n0,25\n", "write points"},
        {"0,1,2\n0.25,0.5,0.25\n", "numbers the columns"},
        {"1,\"2\n", "is not a finite number"},
        {"1,nan\n", "'nan' is not"},
        {"1/0\n", "'1/0' is not"},
        {"0,5 0,5\n", "'5 0' is not"},
        {"0,1,2\n1,1,1\n1,1,1\n1,1,1\n", "numbers the columns"},
        {"1\t\t2\n", "a weight is missing"},
        {"\n", "no weights"}}) {
    const auto path = folder.write("k.csv", text);
    EXPECT_THAT([&] { load_kernel(Context(), path); }, throws<ParseError>(message));
  }
}

}  // namespace
}  // namespace trilume
