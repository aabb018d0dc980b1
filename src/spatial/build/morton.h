#pragma once

#include <cfloat>
#include <cstdint>

#include "trilume/core/box.h"

#include "core/math/bits.h"

namespace trilume {

/// Gives the points of a box their Morton (Z-order) codes. With 21 bits for each axis, a small
/// dense model stays in order even on a huge floor.
class MortonGrid {
 public:
  static constexpr int bits = 63;

  TRILUME_HD explicit MortonGrid(const Box3f& box) : corner_(box.min) {
    const float side = max_component(box.size());
    cells_per_unit_ = side > 0 ? minimum(last_cell / side, FLT_MAX) : 0;
  }

  TRILUME_INLINE std::uint64_t code(Vec3f point) const {
    const Vec3f cell = (point - corner_) * cells_per_unit_;
    return spread_bits(cell.x) << 2 | spread_bits(cell.y) << 1 | spread_bits(cell.z);
  }

 private:
  static constexpr float last_cell = (1 << bits / 3) - 1;

  /// Moves bit k to bit 3k.
  TRILUME_INLINE static std::uint64_t spread_bits(float cell) {
    std::uint64_t word = static_cast<std::uint32_t>(minimum(cell, last_cell));
    word = (word | word << 32) & 0x001F00000000FFFFULL;
    word = (word | word << 16) & 0x001F0000FF0000FFULL;
    word = (word | word << 8) & 0x100F00F00F00F00FULL;
    word = (word | word << 4) & 0x10C30C30C30C30C3ULL;
    return (word | word << 2) & 0x1249249249249249ULL;
  }

  Vec3f corner_;
  float cells_per_unit_;
};

}  // namespace trilume
