// Decodes the BMP files of Windows, and those of OS/2 that are laid out alike.

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/format.h>

#include "io/image/byte_cursor.h"
#include "io/image/pixel_conversion.h"

namespace trilume {
namespace {

class BmpDecoder {
 public:
  BmpDecoder(std::string_view bytes, const Decoding& how) : in_(bytes, how.name), how_(how) {}

  DecodedImage decode() {
    read_header();
    require_known_layout();
    if (bits_ > 8) return read_colors();
    const DecodedImage palette = read_palette();
    return apply_palette(compression_ == plain ? read_indices() : read_runs(), palette, how_);
  }

 private:
  static constexpr std::uint32_t plain = 0, rle8 = 1, rle4 = 2, bit_fields = 3,
                                 alpha_bit_fields = 6;
  static constexpr std::uint32_t file_header_bytes = 14, core_header_bytes = 12;
  using Masks = std::array<std::uint32_t, 4>;
  static constexpr Masks byte_masks{0xFF0000, 0xFF00, 0xFF, 0xFF000000};

  void read_header() {
    in_.seek(10);
    pixels_offset_ = in_.uint32();
    header_bytes_ = in_.uint32();
    const bool is_core = header_bytes_ == core_header_bytes;
    width_ = is_core ? in_.uint16() : static_cast<std::int32_t>(in_.uint32());
    height_ = is_core ? in_.uint16() : static_cast<std::int32_t>(in_.uint32());
    is_top_down_ = height_ < 0;
    height_ = std::abs(height_);
    in_.take(2);
    bits_ = in_.uint16();
    if (is_core) return;
    compression_ = in_.uint32();
    in_.take(12);
    color_count_ = in_.uint32();
    in_.take(4);
  }

  void require_known_layout() const {
    if (width_ <= 0 || height_ == 0)
      how_.fail(fmt::format("the picture is {}x{}", width_, height_));
    require_image_size(how_.name, width_, height_);
    const bool is_plain = bits_ == 24 || (bits_ <= 32 && std::has_single_bit<unsigned>(bits_));
    const bool is_known = compression_ == plain  ? is_plain
                          : compression_ == rle8 ? bits_ == 8
                          : compression_ == rle4 ? bits_ == 4
                                                 : has_masks() && (bits_ == 16 || bits_ == 32);
    if (!is_known) {
      how_.fail(fmt::format("a BMP of {} bits a pixel with compression {} is not read", bits_,
                            compression_));
    }
  }

  bool has_masks() const { return compression_ == bit_fields || compression_ == alpha_bit_fields; }

  /// BMP has no grey but by a palette, so a palette of greys has one channel.
  DecodedImage read_palette() {
    in_.seek(file_header_bytes + header_bytes_);
    const std::size_t entry_bytes = header_bytes_ == core_header_bytes ? 3 : 4;
    std::size_t count = std::size_t{1} << bits_;
    if (color_count_ != 0) count = std::min<std::size_t>(count, color_count_);
    if (pixels_offset_ > in_.position())
      count = std::min(count, (pixels_offset_ - in_.position()) / entry_bytes);
    if (pixels_offset_ == in_.position() || count == 0) how_.fail("the BMP has no palette");
    DecodedImage palette = how_.allocate(static_cast<Index>(count), 1, 3);
    bool is_gray = true;
    for (std::size_t i = 0; i < count; ++i) {
      const unsigned char* entry = unsigned_bytes(in_.take(entry_bytes));
      copy_bgr(entry, 3, 1, palette.row(0) + 3 * i);
      is_gray &= entry[0] == entry[1] && entry[1] == entry[2];
    }
    if (is_gray) keep_channels(palette, 1);
    return palette;
  }

  /// Some writers leave the offset at 0, and put the pixels straight after the palette.
  void seek_pixels() {
    if (pixels_offset_ == 0) return;
    if (pixels_offset_ < in_.position()) how_.fail("the BMP's pixels start within its header");
    in_.seek(pixels_offset_);
  }

  unsigned char* stored_row(const DecodedImage& image, int y) const {
    return image.row(is_top_down_ ? y : image.height - 1 - y);
  }

  /// Calls `convert(stored, row)` for each row. The last one may lack its padding.
  template <class Convert>
  DecodedImage read_rows(int channels, const Convert& convert) {
    const Index stride = (width_ * bits_ + 31) / 32 * 4;
    seek_pixels();
    const unsigned char* stored =
        unsigned_bytes(in_.take(stride * (height_ - 1) + (width_ * bits_ + 7) / 8));
    DecodedImage image = how_.allocate(width_, height_, channels);
    for (int y = 0; y < image.height; ++y) convert(stored + y * stride, stored_row(image, y));
    return image;
  }

  DecodedImage read_indices() {
    return read_rows(1, [&](const unsigned char* stored, unsigned char* row) {
      if (bits_ < 8) return unpack_bits(stored, bits_, width_, row);
      std::copy_n(stored, width_, row);
    });
  }

  Masks read_masks() {
    if (!has_masks()) return bits_ == 16 ? Masks{0x7C00, 0x3E0, 0x1F, 0} : byte_masks;
    const bool has_alpha = header_bytes_ >= 56 || compression_ == alpha_bit_fields;
    const Masks masks{in_.uint32(), in_.uint32(), in_.uint32(), has_alpha ? in_.uint32() : 0};
    if ((masks[0] | masks[1] | masks[2]) == 0) how_.fail("the BMP's colours have no bits");
    return masks;
  }

  void unpack_fields(const Masks& masks, int channels, const unsigned char* stored,
                     unsigned char* row) const {
    const std::size_t size = bits_ / 8;
    for (int c = 0; c < channels; ++c) {
      const int shift = masks[c] == 0 ? 0 : std::countr_zero(masks[c]);
      const double scale = masks[c] == 0 ? 0 : 255.0 / (masks[c] >> shift);
      for (Index x = 0; x < width_; ++x) {
        const std::uint32_t pixel =
            little_endian({reinterpret_cast<const char*>(stored) + x * size, size});
        row[x * channels + c] =
            static_cast<unsigned char>(std::rint(((pixel & masks[c]) >> shift) * scale));
      }
    }
  }

  DecodedImage read_colors() {
    const Masks masks = read_masks();
    const int channels = bits_ == 24 || masks[3] == 0 ? 3 : 4;
    DecodedImage image = read_rows(channels, [&](const unsigned char* stored, unsigned char* row) {
      bits_ > 16 && masks == byte_masks ? copy_bgr(stored, channels, width_, row)
                                        : unpack_fields(masks, channels, stored, row);
    });
    // With no mask for it, a fourth byte is alpha to some writers, and padding to the others.
    if (channels == 4 && !has_masks() && has_blank_alpha(image)) keep_channels(image, 3);
    return image;
  }

  /// Pixels that the runs pass over have the palette's first colour.
  DecodedImage read_runs() {
    constexpr int end_of_row = 0, end_of_picture = 1, jump = 2;
    seek_pixels();
    DecodedImage image = how_.allocate(width_, height_, 1);
    std::ranges::fill(image.values<unsigned char>(), 0);
    std::array<unsigned char, 256> run{};
    for (Index x = 0, y = 0; y < height_ && (y < height_ - 1 || x < width_);) {
      int count = in_.byte();
      const int code = in_.byte();
      if (count > 0) {
        for (int i = 0; i < count; ++i)
          run[i] = bits_ == 8 ? code : i % 2 == 0 ? code >> 4 : code & 15;
      } else if (code == end_of_picture) {
        break;
      } else if (code == end_of_row || code == jump) {
        x = code == jump ? x + in_.byte() : 0;
        y += code == jump ? in_.byte() : 1;
        continue;
      } else {
        count = code;
        unpack_bits(unsigned_bytes(in_.take((count * bits_ + 15) / 16 * 2)), bits_, count,
                    run.data());
      }
      // Some writers encode the padding that a plain row would have.
      if (x + count > width_ + 32 / bits_ - 1)
        how_.fail(fmt::format("a run goes past the end of stored row {}", y));
      if (x < width_) {
        std::copy_n(run.begin(), std::min<Index>(count, width_ - x),
                    stored_row(image, static_cast<int>(y)) + x);
      }
      x += count;
    }
    return image;
  }

  ByteCursor in_;
  const Decoding& how_;
  std::uint32_t pixels_offset_ = 0;
  std::uint32_t header_bytes_ = 0;
  std::uint32_t compression_ = plain;
  std::uint32_t color_count_ = 0;
  Index width_ = 0;
  Index height_ = 0;
  int bits_ = 0;
  bool is_top_down_ = false;
};

}  // namespace

DecodedImage decode_bmp(std::string_view bytes, const Decoding& how) {
  return BmpDecoder(bytes, how).decode();
}

}  // namespace trilume
