#pragma once

// Tables and distributions as kernels read them. Every point of a user's table is kept.

#include <cstdint>

#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume::photon {

/// A piecewise-linear function. A uniform grid of cells over its span gives an index to a point
/// just before any x, so that a look-up needs no binary search (a guide table).
struct alignas(16) Curve {
  /// The first x; or, if there are no cells, the function's constant value.
  float start = 0;
  float cells_per_x = 0;
  std::uint32_t first_cell = 0;
  std::uint32_t cells = 0;

  TRILUME_INLINE std::uint32_t cell_of(float x) const {
    return static_cast<std::uint32_t>(
        minimum((x - start) * cells_per_x, static_cast<float>(cells - 1)));
  }
};

/// The arrays that all curves of one store share.
struct Curves {
  const std::uint32_t* cells;
  /// Each curve's last point is at infinity, which ends the search.
  const Vec2f* points;

  TRILUME_INLINE float at(Curve curve, float x) const {
    return curve.cells == 0 ? curve.start : between_points(curve, maximum(x, curve.start));
  }

 private:
  TRILUME_INLINE float between_points(Curve curve, float x) const {
    const Vec2f* point = points + cells[curve.first_cell + curve.cell_of(x)];
    while (point[1].x <= x) ++point;
    const Vec2f from = point[0];
    const Vec2f to = point[1];
    // This form of the interpolation stays precise next to a length that stands for infinity.
    const float along = (x - from.x) / (to.x - from.x);
    return std::fma(to.y, along, from.y * (1 - along));
  }
};

}  // namespace trilume::photon
