#pragma once

#include "core/parallel/kernel.h"
#include "spatial/build/morton.h"
#include "spatial/point/point_batch.h"
#include "spatial/ray/ray.h"

namespace trilume {

struct BoundQueryPoints {
  PointArray points;

  TRILUME_HD Box3f operator()(Index i) const {
    const Vec3f point = points.rounded(i);
    return is_within_reach(point) ? Box3f{point, point} : Box3f{};
  }
};
TRILUME_REDUCTION(BoundQueryPoints);

struct CodeQueryPoints {
  /// The leading bits of the code, which three passes of a radix sort put in order.
  static constexpr int bits = 24;
  PointArray points;
  MortonGrid grid;
  Span<std::uint32_t> codes;
  Span<std::uint32_t> order;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f point = points.rounded(i);
    codes[i] = is_within_reach(point)
                   ? static_cast<std::uint32_t>(grid.code(point) >> (MortonGrid::bits - bits))
                   : 0;
    order[i] = static_cast<std::uint32_t>(i);
  }
};
TRILUME_KERNEL(CodeQueryPoints);

/// Writes the points of a `Grid`, from number `first`.
struct MakeGridPoints {
  Box3d box;
  Vec3i size;
  Index first;
  Span<Vec3d> points;

  TRILUME_HD void operator()(Index i) const {
    const Index row = (first + i) / size.z;
    points[i] = {along(0, row / size.y), along(1, row % size.y), along(2, (first + i) % size.z)};
  }

  TRILUME_INLINE double along(int axis, Index step) const {
    if (size[axis] == 1) return box.center()[axis];
    if (step == size[axis] - 1) return box.max[axis];
    return box.min[axis] + box.size()[axis] / (size[axis] - 1) * static_cast<double>(step);
  }
};
TRILUME_KERNEL(MakeGridPoints);

}  // namespace trilume
