#include "io/image/png_direct.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include <isa-l/igzip_lib.h>

#include "io/file/checksum.h"
#include "io/image/byte_cursor.h"
#include "io/image/pixel_conversion.h"
#include "io/image/png_filters.h"

namespace trilume {
namespace {

std::uint32_t png_number(std::string_view bytes) {
  return __builtin_bswap32(little_endian(bytes.substr(0, 4)));
}

/// Inflates the zlib stream in a run of IDAT chunks, with ISA-L.
class IdatStream {
 public:
  explicit IdatStream(std::string_view chunks) : chunks_(chunks) {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_ZLIB;
  }

  /// Returns false unless it can fill all the bytes.
  bool read(std::span<unsigned char> bytes) { return inflate(bytes) && state_->avail_out == 0; }

  /// Whether the stream ends here, with the right checksum.
  bool is_at_end() {
    unsigned char more = 0;
    return inflate({&more, 1}) && state_->avail_out == 1;
  }

 private:
  /// Goes on until the bytes are full or the stream has ended. Returns false if it is damaged.
  bool inflate(std::span<unsigned char> bytes) {
    state_->next_out = bytes.data();
    state_->avail_out = static_cast<std::uint32_t>(bytes.size());
    while (true) {
      if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) return false;
      if (state_->avail_out == 0 || state_->block_state == ISAL_BLOCK_FINISH) return true;
      const std::optional<PngChunk> chunk = take_png_chunk(chunks_);
      if (state_->avail_in != 0 || !chunk || chunk->type != "IDAT") return false;
      state_->next_in = const_cast<unsigned char*>(unsigned_bytes(chunk->data));
      state_->avail_in = static_cast<std::uint32_t>(chunk->data.size());
    }
  }

  std::string_view chunks_;
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

class DirectPngDecoder {
 public:
  explicit DirectPngDecoder(const Decoding& how) : how_(how) {}

  std::optional<DecodedImage> decode(std::string_view chunks) {
    if (!read_header(take_png_chunk(chunks)) || !read_chunks(chunks)) return std::nullopt;
    DecodedImage image = how_.allocate(width_, height_, samples_, bits_ == 16 ? 2 : 1);
    if (!read_rows(image)) return std::nullopt;
    if (is_indexed_) return apply_palette(image, palette(), how_);
    if (bits_ == 16) {
      for (std::uint16_t& value : image.values<std::uint16_t>()) value = __builtin_bswap16(value);
    }
    return image;
  }

 private:
  static bool has_right_checksum(const PngChunk& chunk) {
    const std::size_t size = chunk.checked.size() - 4;
    return crc32_of(chunk.checked.substr(0, size)) == png_number(chunk.checked.substr(size));
  }

  bool read_header(const std::optional<PngChunk>& chunk) {
    if (!chunk || chunk->type != "IHDR" || chunk->data.size() != 13 || !has_right_checksum(*chunk))
      return false;
    width_ = png_number(chunk->data);
    height_ = png_number(chunk->data.substr(4));
    bits_ = unsigned_bytes(chunk->data)[8];
    const unsigned color_type = unsigned_bytes(chunk->data)[9];
    constexpr std::array samples{1, 0, 3, 1, 2, 0, 4};
    samples_ = color_type < samples.size() ? samples[color_type] : 0;
    is_indexed_ = color_type == 3;
    const bool has_depth = is_indexed_ ? bits_ <= 8 && std::has_single_bit<unsigned>(bits_)
                                       : bits_ == 8 || bits_ == 16;
    // The last three bytes are the methods of compression, filtering and interlacing.
    return has_depth && samples_ > 0 && little_endian(chunk->data.substr(10)) == 0 &&
           std::min(width_, height_) > 0 && std::max(width_, height_) <= max_image_file_side;
  }

  /// Checks all the chunks, and notes those that the pixels need.
  bool read_chunks(std::string_view chunks) {
    for (std::string_view last_type;;) {
      const std::string_view from_here = chunks;
      const std::optional<PngChunk> chunk = take_png_chunk(chunks);
      if (!chunk || !has_right_checksum(*chunk)) return false;
      if (chunk->type == "IEND") return chunk->data.empty() && !pixels_.empty();
      if (chunk->type != "IDAT") {
        if (!read_other_chunk(*chunk)) return false;
      } else if (last_type != "IDAT") {
        if (!pixels_.empty() || (is_indexed_ && colors_.empty())) return false;
        pixels_ = from_here;
      }
      last_type = chunk->type;
    }
  }

  bool read_other_chunk(const PngChunk& chunk) {
    const std::size_t size = chunk.data.size();
    const bool may_follow = is_indexed_ && pixels_.empty() && size > 0;
    if (chunk.type == "PLTE") {
      return may_follow && size % 3 == 0 && size <= 3U << bits_ &&
             std::exchange(colors_, chunk.data).empty();
    }
    if (chunk.type == "tRNS")
      return may_follow && 3 * size <= colors_.size() && std::exchange(alphas_, chunk.data).empty();
    // A chunk that may be passed over starts with a small letter.
    const auto is_letter = [](char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; };
    return chunk.type[0] >= 'a' && std::ranges::all_of(chunk.type, is_letter);
  }

  /// An index past the file's colours is opaque black, as it is to libpng.
  DecodedImage palette() const {
    DecodedImage palette = how_.allocate(256, 1, alphas_.empty() ? 3 : 4);
    for (std::size_t i = 0; i < 256; ++i) {
      unsigned char* color = palette.row(0) + i * palette.channels;
      for (std::size_t c = 0; c < 3; ++c)
        color[c] = 3 * i < colors_.size() ? colors_[3 * i + c] : 0;
      if (palette.has_alpha) color[3] = i < alphas_.size() ? alphas_[i] : 255;
    }
    return palette;
  }

  /// Inflates a few rows at a time, so that they are still in the cache when they are unfiltered.
  bool read_rows(DecodedImage& image) const {
    constexpr Index block_bytes = 1 << 19;
    const Index size = (width_ * samples_ * bits_ + 7) / 8;
    const int step = (samples_ * bits_ + 7) / 8;
    const Index block_rows = std::clamp<Index>(block_bytes / size, 1, height_);
    const Reservation room = how_.memory.reserve(block_rows + 2, size + 1);
    std::vector<unsigned char> block(block_rows * (size + 1));
    // These are the zeros above the first row, and then the last two rows of packed indices.
    std::vector<unsigned char> packed(2 * size);
    const unsigned char* above = &packed[size];
    IdatStream stream(pixels_);
    for (int y = 0; y < height_; ++y) {
      if (y % block_rows == 0 &&
          !stream.read(std::span(block).first(std::min(block_rows, height_ - y) * (size + 1))))
        return false;
      const unsigned char* filtered = &block[y % block_rows * (size + 1)];
      unsigned char* row = bits_ < 8 ? &packed[y % 2 * size] : image.row(y);
      if (!unfilter_png_row(filtered[0], step, size, filtered + 1, above, row)) return false;
      if (bits_ < 8) unpack_bits(row, bits_, width_, image.row(y));
      above = row;
    }
    return stream.is_at_end();
  }

  const Decoding& how_;
  Index width_ = 0;
  Index height_ = 0;
  int bits_ = 0;
  int samples_ = 0;
  bool is_indexed_ = false;
  std::string_view colors_;
  std::string_view alphas_;
  /// The file from its first IDAT chunk on.
  std::string_view pixels_;
};

}  // namespace

std::optional<PngChunk> take_png_chunk(std::string_view& bytes) {
  // A chunk is its data's length, its type, its data and a checksum.
  const std::size_t length = png_number(bytes);
  if (bytes.size() < 12 + length) return std::nullopt;
  const PngChunk chunk{bytes.substr(4, 4), bytes.substr(8, length), bytes.substr(4, length + 8)};
  bytes.remove_prefix(12 + length);
  return chunk;
}

std::optional<DecodedImage> decode_png_directly(std::string_view bytes, const Decoding& how) {
  if (!bytes.starts_with(png_signature)) return std::nullopt;
  return DirectPngDecoder(how).decode(bytes.substr(png_signature.size()));
}

}  // namespace trilume
