#include "image/transpose.h"

#include <array>
#include <cstring>

#include "trilume/image/geometry.h"

#include "image/rows.h"

namespace trilume {
namespace {

/// A tile passes through a buffer, so that both images are met a whole run of a row at a time,
/// however their pitches fall on the cache's sets.
constexpr int tile_side = 64;

template <class T>
struct Lanes {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T Vector __attribute__((vector_size(16)));
};

/// One half of each, taken in turns.
template <std::size_t Half, class Vector, std::size_t... Lane>
Vector zipped(Vector a, Vector b, std::index_sequence<Lane...> /*lanes*/) {
  constexpr std::size_t lanes = sizeof...(Lane);
  return __builtin_shufflevector(a, b, (Half * lanes / 2 + Lane / 2 + Lane % 2 * lanes)...);
}

/// As many rows as a vector has lanes.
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
void transpose_tile(const std::byte* from, Index from_pitch, int columns, int rows, std::byte* to,
                    Index to_pitch) {
  constexpr Index pitch = tile_side * Bytes;
  alignas(64) std::byte tile[tile_side * pitch];
  using Word = std::conditional_t<Bytes == 1, std::uint8_t,
                                  std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  if (Bytes == sizeof(Word) && columns == tile_side && rows == tile_side) {
    for (Index y = 0; y < tile_side; y += 16 / sizeof(Word)) {
      for (Index x = 0; x < tile_side; x += 16 / sizeof(Word))
        transpose_square<Word>(from + y * from_pitch + x * Bytes, from_pitch,
                               tile + x * pitch + y * Bytes, pitch);
    }
    for (Index x = 0; x < tile_side; ++x) std::memcpy(to + x * to_pitch, tile + x * pitch, pitch);
    return;
  }
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x)
      std::memcpy(tile + x * pitch + y * Bytes, from + y * from_pitch + x * Bytes, Bytes);
  }
  for (Index x = 0; x < columns; ++x)
    std::memcpy(to + x * to_pitch, tile + x * pitch, std::size_t{1} * rows * Bytes);
}

void swap_axes(Cpu on, const ImageView& in, const MutableImageView& out) {
  with_pixel_type(in.type, [&]<class T>(T) {
    with_channels(in.channels, [&]<int Channels>() {
      constexpr int bytes = Channels * sizeof(T);
      for_row_ranges(on.context, out, tile_side, 2, [&](Index image, int first, int last) {
        for (int x = first; x < last; x += tile_side) {
          for (int y = 0; y < in.height; y += tile_side) {
            transpose_tile<bytes>(in.row<std::byte>(y, image) + Index{x} * bytes, in.pitch,
                                  std::min(tile_side, last - x), std::min(tile_side, in.height - y),
                                  out.row<std::byte>(x, image) + Index{y} * bytes, out.pitch);
          }
        }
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
