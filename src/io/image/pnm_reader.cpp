// Decodes Netpbm's PBM, PGM and PPM formats, both plain (text) and raw (binary).

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/image/image_reader.h"

namespace trilume {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

class PnmDecoder {
 public:
  PnmDecoder(std::string_view bytes, const std::filesystem::path& name)
      : bytes_(bytes),
        name_(name),
        is_text_(bytes[1] <= '3'),
        is_bitmap_(bytes[1] == '1' || bytes[1] == '4') {}

  DecodedImage decode(const Decoding& how) {
    read_header();
    image_.value_bytes = how.value_bytes != 0 ? how.value_bytes : stored_bytes();
    image_.keeps_pixels = how.keeps_pixels;
    image_.allocate(how.memory);
    image_.value_bytes == 1 ? read_values<std::uint8_t>() : read_values<std::uint16_t>();
    skip_blanks();
    if (at_ < bytes_.size())
      fail(bytes_[at_] == 'P'
               ? "the file holds several pictures"
               : fmt::format("there is more than {}x{} pixels take", image_.width, image_.height));
    return std::move(image_);
  }

 private:
  int stored_bytes() const { return max_value_ > UINT8_MAX ? 2 : 1; }

  void read_header() {
    const Index width = read_number("the width");
    const Index height = read_number("the height");
    if (width == 0 || height == 0) fail(fmt::format("the picture is {}x{}", width, height));
    require_image_size(name_, width, height);
    if (!is_bitmap_) max_value_ = read_number("the greatest value");
    if (max_value_ < 1 || max_value_ > UINT16_MAX)
      fail(fmt::format("the greatest value is {}, and must be from 1 to 65535", max_value_));
    image_.width = static_cast<int>(width);
    image_.height = static_cast<int>(height);
    image_.channels = bytes_[1] == '3' || bytes_[1] == '6' ? 3 : 1;
    const Index row_values = width * image_.channels;
    const Index least = height * (is_text_     ? row_values
                                  : is_bitmap_ ? (width + 7) / 8
                                               : row_values * stored_bytes());
    skip_comment();
    // One blank ends the header, but some writers on Windows put two.
    if (bytes_.substr(at_).starts_with("\r\n") && left() == least + 2) ++at_;
    if (left() <= least) fail("the file is cut short");
    ++at_;
    is_in_text_ = is_text_;
  }

  template <class T>
  void read_values() {
    constexpr std::uint32_t full = std::numeric_limits<T>::max();
    const auto most = static_cast<std::uint32_t>(max_value_);
    const int row_values = image_.width * image_.channels;
    for (int y = 0; y < image_.height; ++y) {
      auto* row = reinterpret_cast<T*>(image_.row(y));
      if (!is_text_ && most == UINT8_MAX && full == most) {
        std::memcpy(row, &bytes_[at_], row_values);
        at_ += row_values;
        continue;
      }
      for (int x = 0; x < row_values; ++x) {
        const Index value = is_bitmap_ ? 1 - read_bit(x) : read_value();
        if (value > max_value_)
          fail(fmt::format("row {} has {}, but the greatest value is {}", y, value, max_value_));
        row[x] = static_cast<T>(most == full ? value : (value * full + most / 2) / most);
      }
    }
  }

  Index read_value() {
    if (is_text_) return read_number("a pixel");
    const int first = static_cast<unsigned char>(bytes_[at_++]);
    return stored_bytes() == 1 ? first : first << 8 | static_cast<unsigned char>(bytes_[at_++]);
  }

  int read_bit(int x) {
    if (is_text_) return static_cast<int>(read_number("a pixel", 1));
    const int bit = static_cast<unsigned char>(bytes_[at_]) >> (7 - x % 8) & 1;
    if (x % 8 == 7 || x == image_.width - 1) ++at_;
    return bit;
  }

  /// A bitmap's digits need no blanks between them.
  Index read_number(std::string_view what, std::size_t most_digits = std::string_view::npos) {
    skip_blanks();
    if (left() == 0) fail("the file is cut short");
    const std::string_view rest = bytes_.substr(at_, most_digits);
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n\v\f#"));
    const bool is_bit = most_digits == 1;
    if (word.size() > 9 || word.find_first_not_of(is_bit ? "01" : "0123456789") != word.npos)
      fail(fmt::format("{} cannot be {}", what, excerpt(word)));
    Index number = 0;
    for (const char digit : word) number = 10 * number + (digit - '0');
    at_ += word.size();
    return number;
  }

  void skip_comment() {
    if (bytes_.substr(at_).starts_with('#'))
      at_ = std::min(bytes_.find_first_of("\r\n", at_), bytes_.size());
  }

  void skip_blanks() {
    do {
      skip_comment();
      at_ = std::min(bytes_.find_first_not_of(blanks, at_), bytes_.size());
    } while (bytes_.substr(at_).starts_with('#'));
  }

  Index left() const { return static_cast<Index>(bytes_.size() - at_); }

  [[noreturn]] void fail(const std::string& cause) const {
    throw ParseError(name_, is_in_text_ ? 1 + std::ranges::count(bytes_.substr(0, at_), '\n') : 0,
                     cause);
  }

  std::string_view bytes_;
  const std::filesystem::path& name_;
  bool is_text_;
  bool is_bitmap_;
  bool is_in_text_ = true;
  std::size_t at_ = 2;
  Index max_value_ = 1;
  DecodedImage image_;
};

}  // namespace

DecodedImage decode_pnm(std::string_view bytes, const Decoding& how) {
  return PnmDecoder(bytes, how.name).decode(how);
}

}  // namespace trilume
