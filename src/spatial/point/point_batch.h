#pragma once

#include "trilume/core/vec.h"
#include "trilume/core/view.h"

#include "core/math/bits.h"
#include "core/span.h"

namespace trilume {

/// A caller's points in either precision, which kernels read relative to a scene's origin.
class PointArray {
 public:
  PointArray(View<const Vec3f> points, Vec3d origin)
      : points32_(points.data()), origin_(origin), shifted_(origin != Vec3d{}) {}
  PointArray(View<const Vec3d> points, Vec3d origin)
      : points64_(points.data()), origin_(origin), shifted_(true) {}

  TRILUME_INLINE Vec3d exact(Index i) const {
    return (points64_ != nullptr ? points64_[i] : cast<double>(points32_[i])) - origin_;
  }
  TRILUME_INLINE Vec3f rounded(Index i) const {
    return shifted_ ? cast<float>(exact(i)) : points32_[i];
  }

 private:
  const Vec3f* points32_ = nullptr;
  const Vec3d* points64_ = nullptr;
  Vec3d origin_;
  bool shifted_;
};

/// A caller's points, in an order that keeps neighbours together.
struct PointBatch {
  PointArray points;
  Index count;
  /// The permutation. It is empty when the points are taken in the caller's order.
  Span<const std::uint32_t> order;

  /// Returns the index in the caller's arrays of the batch's point `i`.
  TRILUME_INLINE Index place(Index i) const { return order.empty() ? i : order[i]; }
};

}  // namespace trilume
