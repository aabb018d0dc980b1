// Decodes Truevision's TGA files.

#include <algorithm>
#include <cstring>

#include "io/image/byte_cursor.h"
#include "io/image/pixel_conversion.h"

namespace trilume {
namespace {

class TgaDecoder {
 public:
  TgaDecoder(std::string_view bytes, const Decoding& how)
      : bytes_(bytes), in_(bytes, how.name), how_(how) {}

  DecodedImage decode() {
    read_header();
    const std::string_view map = in_.take(map_length_ * ((map_bits_ + 7) / 8));
    DecodedImage image = read_pixels();
    if (kind_ == indexed) image = apply_palette(image, read_palette(map), how_);
    if (image.has_alpha) settle_alpha(image);
    return image;
  }

 private:
  static constexpr int indexed = 1, true_color = 2;

  void read_header() {
    const int id_length = in_.byte();
    const bool has_map = in_.byte() == 1;
    const int type = in_.byte();
    kind_ = type & 7;
    has_runs_ = type > 8;
    map_start_ = in_.uint16();
    map_length_ = in_.uint16() * (has_map ? 1 : 0);
    map_bits_ = in_.byte();
    in_.take(4);
    width_ = in_.uint16();
    height_ = in_.uint16();
    bits_ = in_.byte();
    const int descriptor = in_.byte();
    alpha_bits_ = descriptor & 15;
    is_from_right_ = (descriptor & 16) != 0;
    is_top_down_ = (descriptor & 32) != 0;
    in_.take(id_length);
    if (kind_ == indexed && map_length_ == 0) how_.fail("the TGA has no palette");
    require_image_size(how_.name, width_, height_);
  }

  int channels_of(int bits) const { return bits == 32 || (bits == 16 && alpha_bits_ > 0) ? 4 : 3; }

  void convert_colors(const unsigned char* stored, int bits, int count, unsigned char* out) const {
    const int channels = channels_of(bits);
    if (bits > 16) return copy_bgr(stored, channels, count, out);
    for (int x = 0; x < count; ++x, out += channels) {
      const int pixel = stored[2 * x] | stored[2 * x + 1] << 8;
      for (int c = 0; c < 3; ++c) out[c] = ((pixel >> (10 - 5 * c) & 31) * 255 + 15) / 31;
      if (channels == 4) out[3] = 255 * (pixel >> 15);
    }
  }

  DecodedImage read_palette(std::string_view map) const {
    DecodedImage palette = how_.allocate(map_start_ + map_length_, 1, channels_of(map_bits_));
    std::ranges::fill(palette.values<unsigned char>(), 0);
    convert_colors(unsigned_bytes(map), map_bits_, map_length_,
                   palette.row(0) + map_start_ * palette.channels);
    return palette;
  }

  /// Returns colours, greys or indices.
  DecodedImage read_pixels() {
    constexpr int longest_run = 128;
    const std::size_t size = (bits_ + 7) / 8;
    const std::size_t count = std::size_t{1} * width_ * height_;
    in_.require(has_runs_ ? count / longest_run * (size + 1) : count * size);
    DecodedImage image = kind_ == indexed      ? how_.allocate(width_, height_, 1, bits_ / 8)
                         : kind_ == true_color ? how_.allocate(width_, height_, channels_of(bits_))
                                               : how_.allocate(width_, height_, bits_ / 8);
    std::string stored(size * width_, 0);
    for (int y = 0; y < height_; ++y) {
      if (has_runs_) {
        read_runs(size, stored);
      } else {
        stored = in_.take(stored.size());
      }
      if (is_from_right_) mirror(size, stored);
      unsigned char* row = image.row(is_top_down_ ? y : height_ - 1 - y);
      if (kind_ == true_color) {
        convert_colors(unsigned_bytes(stored), bits_, width_, row);
      } else {
        std::ranges::copy(stored, row);
      }
    }
    if (run_left_ > 0) how_.fail("a run goes past the end of the picture");
    return image;
  }

  /// Fills one row. A run may go on from one row into the next.
  void read_runs(std::size_t size, std::string& row) {
    for (std::size_t at = 0; at < row.size();) {
      if (run_left_ == 0) {
        const int header = in_.byte();
        run_left_ = ((header & 127) + 1) * size;
        repeated_ = in_.take(header > 127 ? size : 0);
      }
      const std::size_t count = std::min(run_left_, row.size() - at);
      if (repeated_.empty()) {
        in_.take(count).copy(&row[at], count);
      } else {
        repeated_.copy(&row[at], size);
        for (std::size_t i = at + size; i < at + count; ++i) row[i] = row[i - size];
      }
      at += count;
      run_left_ -= count;
    }
  }

  static void mirror(std::size_t size, std::string& row) {
    std::ranges::reverse(row);
    for (std::size_t at = 0; at < row.size(); at += size)
      std::reverse(row.data() + at, row.data() + at + size);
  }

  /// Returns what the extension area of version 2 says that the last channel is.
  std::optional<int> attributes_type() const {
    constexpr std::size_t footer_bytes = 26, type_offset = 494;
    if (in_.rest().size() < footer_bytes ||
        !bytes_.ends_with(std::string_view("TRUEVISION-XFILE.\0", 18)))
      return std::nullopt;
    const std::size_t area = little_endian(bytes_.substr(bytes_.size() - footer_bytes, 4));
    if (area < in_.position() || area + type_offset >= bytes_.size()) return std::nullopt;
    return bytes_[area + type_offset];
  }

  /// Many writers count no bits of alpha although they store it, and others leave it blank.
  void settle_alpha(DecodedImage& image) const {
    constexpr int straight = 3, premultiplied = 4;
    const std::optional<int> type = attributes_type();
    const bool is_padding = type ? type != straight && type != premultiplied
                                 : alpha_bits_ < 8 && has_blank_alpha(image);
    if (is_padding) keep_channels(image, image.channels - 1);
    if (type == premultiplied) unpremultiply(image);
  }

  std::string_view bytes_;
  ByteCursor in_;
  const Decoding& how_;
  int kind_ = 0;
  int map_start_ = 0;
  int map_length_ = 0;
  int map_bits_ = 0;
  int width_ = 0;
  int height_ = 0;
  int bits_ = 0;
  int alpha_bits_ = 0;
  bool has_runs_ = false;
  bool is_from_right_ = false;
  bool is_top_down_ = false;
  /// The bytes that the current run has yet to give, and its pixel if it repeats one.
  std::size_t run_left_ = 0;
  std::string_view repeated_;
};

}  // namespace

DecodedImage decode_tga(std::string_view bytes, const Decoding& how) {
  return TgaDecoder(bytes, how).decode();
}

}  // namespace trilume
