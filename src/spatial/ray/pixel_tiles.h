#pragma once

#include <cstdint>

#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume {

/// Numbers a picture's pixels so that each run of 16 is a patch of 4 by 4, and each warp of 32 is a
/// patch of 8 by 4, whose rays take nearly the same path through the BVH. In the tiles at the
/// edges, some numbers fall outside the picture.
class PixelTiles {
 public:
  static constexpr int tile_width = 16;
  static constexpr int tile_height = 8;
  static constexpr int tile_pixels = tile_width * tile_height;

  explicit PixelTiles(int width)
      : across_(static_cast<std::uint32_t>(divide_up(width, tile_width))) {}

  Index count(Index height) const { return across_ * divide_up(height, tile_height) * tile_pixels; }

  TRILUME_INLINE Vec2<std::uint32_t> pixel(Index i) const {
    const auto tile = static_cast<std::uint32_t>(static_cast<std::uint64_t>(i) / tile_pixels);
    const auto k = static_cast<std::uint32_t>(i) % tile_pixels;
    return {tile % across_ * tile_width + k / 16 % 4 * 4 + k % 4,
            tile / across_ * tile_height + k / 64 * 4 + k / 4 % 4};
  }

 private:
  std::uint32_t across_;
};

}  // namespace trilume
