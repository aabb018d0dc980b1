// Decodes Radiance's pictures, whose pixels are three mantissas and a shared exponent (RGBE).

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "core/text.h"
#include "io/image/byte_cursor.h"
#include "io/image/pixel_conversion.h"

namespace trilume {
namespace {

class HdrDecoder {
 public:
  HdrDecoder(std::string_view bytes, const Decoding& how) : in_(bytes, how.name), how_(how) {}

  DecodedImage decode() {
    read_header();
    read_resolution();
    in_.require(4 * row_count_);
    DecodedImage image = how_.allocate(row_length_, row_count_, 3, sizeof(float));
    std::array<float, 256> scales{};
    for (int exponent = 1; exponent < 256; ++exponent)
      scales[exponent] = std::ldexp(1.0f, exponent - 136);
    row_.resize(4 * row_length_);
    float* out = image.values<float>().data();
    for (y_ = 0; y_ < row_count_; ++y_) {
      has_planes() ? read_planes() : read_pixels();
      for (std::size_t i = 0; i < row_.size(); i += 4) {
        for (int c = 0; c < 3; ++c) *out++ = static_cast<float>(row_[i + c]) * scales[row_[i + 3]];
      }
    }
    if (is_xyz_) xyz_to_rgb(image);
    image.orientation = orientation_;
    return as_asked(std::move(image), {.memory = how_.memory, .name = how_.name});
  }

 private:
  std::string_view read_line() {
    const std::string_view line = in_.take(in_.rest().find('\n'));
    in_.take(1);
    return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
  }

  void read_header() {
    constexpr std::string_view key = "FORMAT=";
    for (std::string_view line = read_line(); !line.empty(); line = read_line()) {
      if (!line.starts_with(key)) continue;
      const std::string_view format = trimmed(line.substr(key.size()));
      is_xyz_ = format == "32-bit_rle_xyze";
      if (!is_xyz_ && format != "32-bit_rle_rgbe")
        how_.fail(fmt::format("the format {} is not read", excerpt(format)));
    }
  }

  /// Reads a line such as "-Y 480 +X 640", which gives the direction of the rows too.
  void read_resolution() {
    const std::string_view line = read_line();
    std::string_view words = line;
    std::string axes;
    for (Index* count : {&row_count_, &row_length_}) {
      axes += take_word(words);
      const std::string_view number = take_word(words);
      if (std::from_chars(number.begin(), number.end(), *count).ptr != number.end()) *count = 0;
    }
    // These are in the order of EXIF's orientations.
    constexpr std::array all{"-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    orientation_ = 1 + static_cast<int>(std::find(all.begin(), all.end(), axes) - all.begin());
    if (orientation_ > 8 || row_count_ <= 0 || row_length_ <= 0 || !words.empty())
      how_.fail(fmt::format("the size cannot be {}", excerpt(line)));
    require_image_size(how_.name, row_length_, row_count_);
  }

  bool has_planes() const {
    in_.require(4);
    const unsigned char* start = unsigned_bytes(in_.rest());
    return row_length_ >= 8 && row_length_ < 0x8000 && start[0] == 2 && start[1] == 2 &&
           start[2] < 128;
  }

  /// Reads a row that has runs for each of the four bytes in turn.
  void read_planes() {
    const unsigned char* start = unsigned_bytes(in_.take(4));
    if ((start[2] << 8 | start[3]) != row_length_) fail_in_row();
    for (int c = 0; c < 4; ++c) {
      for (Index x = 0; x < row_length_;) {
        const int code = in_.byte();
        const bool repeats = code > 128;
        const int count = repeats ? code - 128 : code;
        if (count == 0 || count > row_length_ - x) fail_in_row();
        const unsigned char* values = unsigned_bytes(in_.take(repeats ? 1 : count));
        unsigned char* out = &row_[4 * x + c];
        for (int i = 0; i < count; ++i) out[4 * i] = values[repeats ? 0 : i];
        x += count;
      }
    }
  }

  /// Reads whole pixels. One of (1, 1, 1, n) repeats the last, and several give a count's digits.
  void read_pixels() {
    int shift = 0;
    for (Index x = 0; x < row_length_;) {
      const std::string_view pixel = in_.take(4);
      if (!pixel.starts_with("\1\1\1")) {
        std::ranges::copy(pixel, &row_[4 * x++]);
        shift = 0;
        continue;
      }
      const Index count = Index{unsigned_bytes(pixel)[3]} << shift;
      if (x == 0 || shift > 16 || count > row_length_ - x) fail_in_row();
      for (Index i = 4 * x; i < 4 * (x + count); ++i) row_[i] = row_[i - 4];
      x += count;
      shift += 8;
    }
  }

  [[noreturn]] void fail_in_row() const {
    how_.fail(fmt::format("the runs of row {} do not fit its {} pixels", y_, row_length_));
  }

  ByteCursor in_;
  const Decoding& how_;
  Index row_count_ = 0;
  Index row_length_ = 0;
  Index y_ = 0;
  int orientation_ = 1;
  bool is_xyz_ = false;
  std::vector<unsigned char> row_;
};

}  // namespace

DecodedImage decode_hdr(std::string_view bytes, const Decoding& how) {
  return HdrDecoder(bytes, how).decode();
}

}  // namespace trilume
