#pragma once

#include "trilume/core/vec.h"
#include "trilume/core/view.h"

#include "core/math/bits.h"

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

}  // namespace trilume
