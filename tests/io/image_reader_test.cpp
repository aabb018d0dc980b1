#include <random>

#include <zlib.h>

#include "trilume/io/image_file.h"

#include "support/device_test.h"
#include "support/picture_files.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

template <class T>
std::vector<T> noise(int count, int bits) {
  std::mt19937 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = random() % (1U << bits);
  return values;
}

/// Mends the checksum of the chunk whose type starts at `at`.
void mend_chunk(std::string& png, std::size_t at, std::size_t size) {
  const uLong sum = crc32(0, reinterpret_cast<const Bytef*>(&png[at]), 4 + size);
  for (int i = 0; i < 4; ++i) png[at + 4 + size + i] = static_cast<char>(sum >> (24 - 8 * i));
}

class ImageReader : public DeviceTest {
 protected:
  template <class T = std::uint8_t>
  std::vector<T> values_of(const std::string& bytes, const ImageLoadOptions& options = {}) {
    return download(decode_image<T>(context(), bytes, "picture", options).values());
  }
  void expect_error(const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { values_of(bytes); },
                testing::AllOf(throws<ParseError>("picture: "), throws<ParseError>(cause)));
  }
};

TEST_P(ImageReader, PngOfEveryTypeAndDepthSpansTheWholeRange) {
  for (const auto& [type, channels] : {std::pair{0, 1}, {4, 2}, {2, 3}, {6, 4}}) {
    for (int bits = type == 0 ? 1 : 8; bits <= 16; bits *= 2) {
      for (const bool interlaced : {false, true}) {
        const auto values = noise<std::uint16_t>(13 * 11 * channels, bits);
        const std::string file = PngPicture{13, 11, type, bits, interlaced, values}.encode();
        const Image<std::uint8_t> image = decode_image(context(), file, "a");
        ASSERT_EQ(std::tuple(image.width(), image.height(), image.channels()),
                  std::tuple(13, 11, channels));
        const auto narrow = download(image.values());
        const auto wide = values_of<std::uint16_t>(file);
        for (std::size_t i = 0; i < values.size(); ++i) {
          const double share = values[i] / ((1 << bits) - 1.0);
          ASSERT_EQ(narrow[i], std::round(255 * share)) << type << ' ' << bits;
          ASSERT_EQ(wide[i], std::round(65535 * share)) << type << ' ' << bits;
        }
      }
    }
  }
}

TEST_P(ImageReader, APaletteBecomesColours) {
  for (int bits = 1; bits <= 8; bits *= 2) {
    PngPicture png{2, 1, 3, bits, bits == 2, {1, 0}, {1, 2, 3, 4, 5, 6}};
    EXPECT_THAT(values_of(png.encode()), ElementsAre(4, 5, 6, 1, 2, 3));
    png.palette_alpha = {9};
    EXPECT_THAT(values_of(png.encode()), ElementsAre(4, 5, 6, 255, 1, 2, 3, 9));
  }
}

TEST_P(ImageReader, JpegIsGreyRgbOrCmykAndMayBeProgressive) {
  for (const int channels : {1, 3, 4}) {
    for (const bool progressive : {false, true}) {
      const auto values = noise<std::uint8_t>(21 * 19 * channels, 8);
      const std::string file = JpegPicture{21, 19, channels, progressive, values}.encode();
      const auto found = values_of(file);
      ASSERT_EQ(found.size(), 21U * 19 * std::min(channels, 3));
      for (std::size_t i = 0; i < found.size(); ++i) {
        ASSERT_NEAR(
            found[i],
            channels < 4 ? values[i] : values[i / 3 * 4 + i % 3] * values[i / 3 * 4 + 3] / 255.0,
            4);
      }
      EXPECT_EQ(values_of<std::uint16_t>(file).back(), 257 * found.back());
    }
  }
}

TEST_P(ImageReader, ExifTurnsAJpegUpright) {
  // The stored rows are 012 and 345.
  const std::array upright{"012345", "210543", "543210", "345012",
                           "031425", "304152", "524130", "251403"};
  for (char turn = 1; turn <= 8; ++turn) {
    const std::string tiff =
        turn % 2 == 0 ? "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + turn + "\0\0"s
                      : "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"s + turn + "\0\0\0"s;
    const std::string file =
        JpegPicture{3, 2, 1, false, {20, 60, 100, 140, 180, 220}, "Exif\0\0"s + tiff}.encode();
    const auto digits = [&](bool apply) {
      std::string text;
      for (const int value : values_of(file, {apply})) text += static_cast<char>('0' + value / 40);
      return text;
    };
    EXPECT_EQ(digits(true), upright[turn - 1]);
    EXPECT_EQ(digits(false), upright[0]);
    EXPECT_EQ(decode_image(context(), file, "a").width(), turn <= 4 ? 3 : 2);
  }
}

TEST_P(ImageReader, ExifTurnsAPngUprightFromBeforeOrAfterItsPixels) {
  const std::string plain = PngPicture{3, 2, 0, 16, false, {0, 1, 2, 3, 4, 5}}.encode();
  const std::string tiff = "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0"s;
  for (const std::string& data : {tiff, "Exif\0\0"s + tiff, tiff.substr(0, 12)}) {
    for (const char* next_chunk : {"IDAT", "IEND"}) {
      std::string file = plain;
      const std::size_t at = file.find(next_chunk);
      file.insert(at - 4, "\0\0\0"s + static_cast<char>(data.size()) + "eXIf" + data + "....");
      mend_chunk(file, at, data.size());
      EXPECT_THAT(values_of<std::uint16_t>(file, {false}), ElementsAre(0, 1, 2, 3, 4, 5));
      EXPECT_THAT(values_of<std::uint16_t>(file), data.size() < tiff.size()
                                                      ? ElementsAre(0, 1, 2, 3, 4, 5)
                                                      : ElementsAre(3, 0, 4, 1, 5, 2));
    }
  }
}

TEST_P(ImageReader, AFileCutAnywhereIsAnError) {
  const auto values = noise<std::uint8_t>(9 * 9 * 3, 8);
  for (const std::string& file :
       {PngPicture{9, 9, 2, 8, false, {values.begin(), values.end()}}.encode(),
        JpegPicture{9, 9, 3, false, values}.encode(),
        JpegPicture{9, 9, 3, true, values}.encode()}) {
    for (std::size_t size = 4; size < file.size(); ++size)
      expect_error(file.substr(0, size), "cut short");
  }
}

TEST_P(ImageReader, DamageIsAnErrorAndPaddingIsNot) {
  const std::string png = PngPicture{9, 9, 0, 8, false, noise<std::uint16_t>(81, 8)}.encode();
  for (std::size_t i = 4; i < png.size(); ++i) {
    std::string damaged = png;
    damaged[i] ^= 1;
    expect_error(damaged, "cannot decode the PNG");
  }
  const std::string jpeg = JpegPicture{64, 64, 1, false, noise<std::uint8_t>(4096, 8)}.encode();
  expect_error(std::string(jpeg).erase(1000, 1000), "cannot decode the JPEG");
  expect_error(std::string(jpeg).insert(1000, 1000, 'U'), "cannot decode the JPEG");
  EXPECT_EQ(values_of(std::string(jpeg).insert(jpeg.size() - 2, 40, '\0') + "more"),
            values_of(jpeg));
}

TEST_P(ImageReader, AHugePictureIsRefusedFromItsHeader) {
  std::string png = PngPicture{1, 1, 0, 8, false, {0}}.encode();
  png.replace(16, 8, "\0\0\x80\0\0\0\x80\0"s);
  mend_chunk(png, 12, 13);
  expect_error(png, "32768x32768, and the limit");
  std::string jpeg = JpegPicture{1, 1, 1, false, {0}}.encode();
  expect_error(jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x80\0\x80\0"s),
               "32768x32768, and the limit");
}

TEST_P(ImageReader, TheContentsDecideTheFormat) {
  const ScratchFolder folder;
  const auto path = folder.write("a.jpg", PngPicture{1, 1, 0, 8, false, {7}}.encode());
  EXPECT_THAT(download(load_image(context(), path).values()), ElementsAre(7));
  EXPECT_THAT([&] { load_image(context(), folder.write("b.png", "<html>")); },
              throws<ParseError>("b.png: this is not a PNG, JPEG"));
  EXPECT_THAT([&] { load_image(context(), folder.path() / "c.png"); }, throws<FileError>("c.png"));
}

TRILUME_ON_EACH_DEVICE(ImageReader);

}  // namespace
}  // namespace trilume
