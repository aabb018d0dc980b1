// The formats whose decoders are our own: BMP, TGA, Radiance HDR, and most PNGs.

#include <random>

#include <zlib.h>

#include "io/image/png_direct.h"
#include "io/pictures/picture_test.h"

namespace trilume {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class PlainFormats : public PictureTest {};
TRILUME_ON_EACH_DEVICE(PlainFormats);

/// `table` is the palette or the masks.
std::string bmp(int width, int height, std::uint16_t bits, int compression,
                const std::string& table, const Bytes& pixels) {
  return "BM" + bytes_of(0, 0, 54 + static_cast<int>(table.size()), 40, width, height) +
         bytes_of(std::uint16_t{1}, bits, compression, 0, 0, 0, 0, 0) + table + raw(pixels);
}

TEST_P(PlainFormats, ReadsEveryKindOfBmp) {
  const std::string colors = bmp(1, 2, 24, 0, "", {1, 2, 3, 0, 4, 5, 6, 0});
  EXPECT_EQ(read(colors), (Bytes{6, 5, 4, 3, 2, 1}));
  expect_every_cut_refused(colors, 1);
  EXPECT_EQ(read(bmp(1, -2, 32, 0, "", {1, 2, 3, 0, 4, 5, 6, 0})), (Bytes{3, 2, 1, 6, 5, 4}));
  EXPECT_EQ(read(bmp(1, 1, 32, 0, "", {1, 2, 3, 9})), (Bytes{3, 2, 1, 9}));
  EXPECT_EQ(read(bmp(1, 1, 16, 0, "", {0x10, 0x7C})), (Bytes{255, 0, 132}));
  EXPECT_EQ(read(bmp(1, 1, 16, 3, bytes_of(0xF800, 0x7E0, 0x1F), {0xE0, 7})), (Bytes{0, 255, 0}));
  EXPECT_EQ(read(bmp(1, 1, 16, 6, bytes_of(0xF, 0xF0, 0xF00, 0xF000), {0x21, 0x03})),
            (Bytes{17, 34, 51, 0}));
  const std::string grays = bytes_of(0x050505, 0x070707, 0x090909);
  EXPECT_EQ(read(bmp(3, 1, 1, 0, grays, {0xA0})), (Bytes{7, 5, 7}));
  EXPECT_EQ(read(bmp(1, 1, 4, 0, bytes_of(0, 0x010203), {0x10})), (Bytes{1, 2, 3}));
  const std::string runs =
      bmp(4, 3, 8, 1, grays, {1, 2, 0, 3, 1, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1, 2, 0, 1});
  EXPECT_EQ(read(runs), (Bytes{5, 5, 9, 5, 5, 5, 5, 5, 9, 7, 5, 7}));
  expect_every_cut_refused(runs);
  EXPECT_EQ(read(bmp(6, 1, 4, 2, grays, {3, 0x12, 0, 3, 0x01, 0x20})), (Bytes{7, 9, 7, 5, 7, 9}));
  EXPECT_EQ(read("BM" + bytes_of(0, 0, 26, 12) + packed(Words{1, 1, 1, 24}) + "abc"),
            (Bytes{'c', 'b', 'a'}));
  EXPECT_THAT(reading(bmp(1, 1, 8, 0, grays, {3})), throws<ParseError>("the palette has 3"));
  EXPECT_THAT(reading(bmp(2, 2, 8, 1, grays, {9, 1})), throws<ParseError>("past the end"));
  EXPECT_THAT(reading(bmp(9000, 9000, 24, 0, "", {})), throws<ParseError>("cut short"));
  EXPECT_THAT(reading(bmp(1, INT32_MIN, 24, 0, "", {})), throws<ParseError>("the limit is"));
}

std::string tga(std::uint8_t type, std::uint16_t width, std::uint16_t height, std::uint8_t bits,
                std::uint8_t descriptor, const Bytes& pixels, const Bytes& palette = {}) {
  return raw({2, static_cast<std::uint8_t>(palette.empty() ? 0 : 1), type}) +
         packed(Words{1, static_cast<std::uint16_t>(palette.size() / 3)}) + raw({24, 0, 0, 0, 0}) +
         bytes_of(width, height, bits, descriptor) + "id" + raw(palette) + raw(pixels);
}

std::string with_attributes_type(const std::string& file, char type) {
  return file + std::string(494, 0) + type + bytes_of(static_cast<int>(file.size()), 0) +
         "TRUEVISION-XFILE.\0"s;
}

TEST_P(PlainFormats, ReadsEveryKindOfTga) {
  EXPECT_EQ(read(tga(3, 2, 2, 8, 0, {1, 2, 3, 4})), (Bytes{3, 4, 1, 2}));
  EXPECT_EQ(read(tga(2, 2, 1, 24, 48, {1, 2, 3, 4, 5, 6})), (Bytes{6, 5, 4, 3, 2, 1}));
  EXPECT_EQ(read(tga(2, 1, 1, 16, 0, {0x10, 0xFC})), (Bytes{255, 0, 132}));
  EXPECT_EQ(read(tga(1, 2, 1, 8, 0, {2, 1}, {1, 2, 3, 4, 5, 6})), (Bytes{6, 5, 4, 3, 2, 1}));
  const std::string runs = tga(11, 2, 3, 8, 32, {130, 7, 2, 1, 2, 3});
  EXPECT_EQ(read(runs), (Bytes{7, 7, 7, 1, 2, 3}));
  expect_every_cut_refused(runs);
  EXPECT_THAT(reading(tga(11, 2, 1, 8, 0, {130, 7})), throws<ParseError>("past the end"));
  EXPECT_THAT(reading(tga(10, 9000, 9000, 32, 0, {})), throws<ParseError>("cut short"));

  EXPECT_EQ(read(tga(2, 1, 1, 32, 0, {1, 2, 3, 0})), (Bytes{3, 2, 1}));
  EXPECT_EQ(read(tga(2, 1, 1, 32, 8, {1, 2, 3, 0})), (Bytes{3, 2, 1, 0}));
  const std::string faint = tga(2, 1, 1, 32, 0, {1, 2, 3, 51});
  EXPECT_EQ(read(faint), (Bytes{3, 2, 1, 51}));
  EXPECT_EQ(read(with_attributes_type(faint, 2)), (Bytes{3, 2, 1}));
  EXPECT_EQ(read(with_attributes_type(faint, 4)), (Bytes{15, 10, 5, 51}));
}

std::string hdr(const std::string& size, const Bytes& pixels) {
  return "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n" + size + "\n" + raw(pixels);
}

TEST_P(PlainFormats, ReadsRadiancesRunsAndDirections) {
  const Bytes two{128, 64, 0, 129, 128, 0, 32, 131};
  EXPECT_EQ(read<float>(hdr("-Y 2 +X 1", two)), (Reals{1, 0.5, 0, 4, 0, 1}));
  EXPECT_EQ(read<float>(hdr("+Y 2 +X 1", two)), (Reals{4, 0, 1, 1, 0.5, 0}));
  EXPECT_EQ(read<float>(hdr("-X 2 -Y 1", two)), (Reals{4, 0, 1, 1, 0.5, 0}));
  EXPECT_THAT(shape, ElementsAre(2, 1, 3));
  EXPECT_EQ(read<float>(hdr("-Y 1 +X 3", {9, 9, 9, 136, 1, 1, 1, 2})), Reals(9, 9));
  const std::string planes = hdr("-Y 1 +X 8", {2, 2, 0, 8, 136, 5, 135, 5, 1, 5, 136, 5, 136, 137});
  EXPECT_EQ(read<float>(planes), Reals(24, 10));
  expect_every_cut_refused(planes);
  EXPECT_THAT(reading(hdr("-Y 1 +X 8", {2, 2, 0, 8, 137, 5})), throws<ParseError>("row 0"));
  EXPECT_THAT(reading(hdr("-Y 1 -Y 8", {})), throws<ParseError>("the size cannot be"));
}

TEST_P(PlainFormats, FloatsAreLinearLightToIntegers) {
  const std::string light = hdr("-Y 1 +X 1", {255, 64, 1, 128});
  EXPECT_EQ(download(decode_image(context(), light, "a").values()), (Bytes{255, 137, 13}));
  EXPECT_EQ(download(decode_image<std::uint16_t>(context(), light, "a").values())[1], 35199);
  EXPECT_TRUE(warnings().empty());
  const std::string bright = hdr("-Y 1 +X 1", {255, 32, 0, 129});
  EXPECT_EQ(download(decode_image(context(), bright, "a").values()), (Bytes{255, 137, 0}));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("clipped")));
  const DecodedImage data = decode_pixels(HostMemory(0), light, "a", 1, {}, /*holds_color=*/false);
  EXPECT_EQ(data.bytes[1], 64);
}

TEST_P(PlainFormats, FormatsThatAreNotReadAreNamed) {
  const std::pair<std::string, std::string> files[] = {
      {"\xABKTX 20\xBB", "KTX2"},  {"DDS |", "DDS"},
      {"GIF89a", "GIF"},           {"8BPS", "PSD"},
      {"\xFF\x0A", "JPEG XL"},     {"\0\0\0 ftypavif"s, "AVIF"},
      {"\0\0\0 ftypheic"s, "HEIC"}};
  for (const auto& [start, name] : files) EXPECT_THAT(reading(start), throws<ParseError>(name));
}

std::string png_chunk(const std::string& type_and_data) {
  const auto size = static_cast<std::uint32_t>(type_and_data.size());
  const auto sum = crc32(0, reinterpret_cast<const Bytef*>(type_and_data.data()), size);
  return bytes_of(__builtin_bswap32(size - 4)) + type_and_data + bytes_of(__builtin_bswap32(sum));
}

/// Random bytes are sound filtered rows, so each row needs only a filter's number.
std::string random_png(int width, int height, std::uint8_t color_type, std::uint8_t bits) {
  std::mt19937 random(width);
  const int samples = std::array{1, 0, 3, 1, 2, 0, 4}[color_type];
  Bytes rows;
  for (int y = 0; y < height; ++y) {
    rows.push_back((y + width) % 5);
    // Small steps make the ties that Paeth's predictor must break in its own order.
    for (int i = 0; i < (width * samples * bits + 7) / 8; ++i)
      rows.push_back(y % 2 == 0 ? random() : random() % 5 - 2);
  }
  uLongf size = compressBound(rows.size());
  std::string stream(size, 0);
  compress2(reinterpret_cast<Bytef*>(stream.data()), &size, rows.data(), rows.size(), 1);
  std::string file =
      std::string(png_signature) +
      png_chunk("IHDR" + bytes_of(__builtin_bswap32(width), __builtin_bswap32(height)) +
                raw({bits, color_type, 0, 0, 0}));
  if (color_type == 3) file += png_chunk("PLTEabcdef") + png_chunk("tRNSg");
  for (std::size_t at = 0, step = 0; at < size; at += step, step = 2 * step + 1)
    file += png_chunk("IDAT" + stream.substr(at, std::min(step, size - at)));
  return file + png_chunk("IEND");
}

TEST(DirectPng, GivesLibpngsPixels) {
  const HostMemory memory(0);
  const std::filesystem::path name = "a";
  const std::pair<std::uint8_t, std::uint8_t> kinds[] = {{0, 8}, {0, 16}, {2, 8}, {2, 16},
                                                         {3, 1}, {3, 2},  {3, 4}, {3, 8},
                                                         {4, 8}, {4, 16}, {6, 8}, {6, 16}};
  for (const auto& [color_type, bits] : kinds) {
    for (const int width : {1, 2, 19, 333}) {
      const std::string file = random_png(width, width == 333 ? 210 : 11, color_type, bits);
      const DecodedImage direct =
          decode_png_directly(file, {memory, name}).value_or(DecodedImage());
      // An end chunk that holds data leaves the file to libpng.
      const std::string unusual = file.substr(0, file.size() - 12) + png_chunk("IENDx");
      ASSERT_FALSE(decode_png_directly(unusual, {memory, name}));
      const DecodedImage truth = decode_png(unusual, {memory, name});
      ASSERT_EQ(direct.channels, truth.channels);
      EXPECT_TRUE(std::ranges::equal(direct.values<char>(), truth.values<char>()))
          << width << " wide, type " << +color_type << ", bits " << +bits;
    }
  }
}

}  // namespace
}  // namespace trilume
