#pragma once

#include "trilume/core/vec.h"
#include "trilume/core/view.h"

#include "core/math/bits.h"

namespace trilume {

/// A caller's points in either precision, which kernels read relative to a scene's origin.
class PointArray {
 public:
  PointArray(View<const Vec3f> points, Vec3d origin)
      : narrow_(points.data()), origin_(origin), shifted_(origin != Vec3d{}) {}
  PointArray(View<const Vec3d> points, Vec3d origin)
      : wide_(points.data()), origin_(origin), shifted_(true) {}

  TRILUME_INLINE Vec3d exact(Index i) const {
    return (wide_ != nullptr ? wide_[i] : cast<double>(narrow_[i])) - origin_;
  }
  TRILUME_INLINE Vec3f rounded(Index i) const {
    return shifted_ ? cast<float>(exact(i)) : narrow_[i];
  }

 private:
  const Vec3f* narrow_ = nullptr;
  const Vec3d* wide_ = nullptr;
  Vec3d origin_;
  bool shifted_;
};

}  // namespace trilume
