#include <array>
#include <cstring>

#include "trilume/image/geometry.h"

#include "image/pixels.h"
#include "image/rows.h"

namespace trilume {
namespace {

/// Few rows are written at a time, each in order, which the CPU's prefetching can follow.
constexpr int strip_width = 16;
/// A tile is a cache line of bytes wide, and stays in the cache from one strip to the next.
constexpr int tile_width = 64;
constexpr int tile_height = 256;

template <class T>
struct Lanes {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T Vector __attribute__((vector_size(16)));
};

/// Interleaves the lower or the upper halves of two vectors.
template <std::size_t Half, class Vector, std::size_t... Lane>
Vector zipped(Vector a, Vector b, std::index_sequence<Lane...> /*lanes*/) {
  constexpr std::size_t lanes = sizeof...(Lane);
  return __builtin_shufflevector(a, b, (Half * lanes / 2 + Lane / 2 + Lane % 2 * lanes)...);
}

/// Transposes a square, in registers, that has as many rows as a vector has lanes.
template <class T>
void transpose_square(const std::byte* from, Index from_pitch, std::byte* to, Index to_pitch) {
  constexpr int side = 16 / sizeof(T);
  using Rows = std::array<typename Lanes<T>::Vector, side>;
  Rows rows;
  for (int y = 0; y < side; ++y) std::memcpy(&rows[y], from + y * from_pitch, 16);
#pragma GCC unroll 4
  for (int done = 1; done < side; done *= 2) {
    const Rows old = rows;
    for (int y = 0; y < side / 2; ++y) {
      rows[2 * y] = zipped<0>(old[y], old[y + side / 2], std::make_index_sequence<side>());
      rows[2 * y + 1] = zipped<1>(old[y], old[y + side / 2], std::make_index_sequence<side>());
    }
  }
  for (int y = 0; y < side; ++y) std::memcpy(to + y * to_pitch, &rows[y], 16);
}

template <int Bytes>
void transpose_strip(const std::byte* from, Index from_pitch, int columns, int rows, std::byte* to,
                     Index to_pitch) {
  using Word = std::conditional_t<Bytes == 1, std::uint8_t,
                                  std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  constexpr int side = Bytes == sizeof(Word) ? 16 / Bytes : 4;
  // A pixel of three channels moves with a fourth, which the next one then overwrites. The last row
  // has no next, and nothing beyond it to read.
  constexpr int moved = Bytes % 3 == 0 ? Bytes / 3 * 4 : Bytes;
  Index y = 0;
  for (; columns == strip_width && y + side + (moved > Bytes ? 1 : 0) <= rows; y += side) {
    // This prefetches the strip after the next.
    for (Index k = 0; k < side && Bytes > 1; ++k)
      __builtin_prefetch(from + (y + k) * from_pitch + 2 * strip_width * Bytes, 0, 2);
    for (Index x = 0; x < strip_width; x += Bytes == sizeof(Word) ? side : 1) {
      const std::byte* source = from + y * from_pitch + x * Bytes;
      std::byte* target = to + x * to_pitch + y * Bytes;
      if constexpr (Bytes == sizeof(Word)) {
        transpose_square<Word>(source, from_pitch, target, to_pitch);
      } else {
        for (Index k = 0; k < side; ++k)
          std::memcpy(target + k * Bytes, source + k * from_pitch, moved);
      }
    }
  }
  for (; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x)
      std::memcpy(to + x * to_pitch + y * Bytes, from + y * from_pitch + x * Bytes, Bytes);
  }
}

template <int Bytes>
void transpose_columns(const ImageView& in, const MutableImageView& out, Index image, int first,
                       int last) {
  constexpr int width =
      Bytes == 3 ? 2 * tile_width : std::max(tile_width / Bytes / strip_width, 1) * strip_width;
  for (int left = first; left < last; left += width) {
    for (int y = 0; y < in.height; y += tile_height) {
      for (int x = left; x < std::min(left + width, last); x += strip_width) {
        transpose_strip<Bytes>(in.row<std::byte>(y, image) + Index{x} * Bytes, in.pitch,
                               std::min(strip_width, last - x),
                               std::min(tile_height, in.height - y),
                               out.row<std::byte>(x, image) + Index{y} * Bytes, out.pitch);
      }
    }
  }
}

void swap_axes(Cpu on, const ImageView& in, const MutableImageView& out) {
  with_pixel_type(in.type, [&]<class T>(T) {
    with_channels(in.channels, [&]<int Channels>() {
      for_row_ranges(on.context, out, tile_width, 2, [&](Index image, int first, int last) {
        transpose_columns<Channels * sizeof(T)>(in, out, image, first, last);
      });
    });
  });
}

}  // namespace

void transpose(Context& context, const ImageView& in, const MutableImageView& out) {
  require_images(context, "transpose", in, out, {in.height, in.width, in.channels});
  dispatch(context, [&](auto on) { swap_axes(on, in, out); });
}

}  // namespace trilume
