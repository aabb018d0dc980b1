#pragma once

#include "core/math/affine.h"
#include "core/parallel/kernel.h"

namespace trilume {

/// The largest squared distance of a triangle's corner from zero, after a transform.
struct FindReach {
  using Value = double;

  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Affine<double> transform;

  TRILUME_HD Value operator()(Index i) const {
    double largest = 0;
    for (int k = 0; k < 3; ++k) {
      const Vec3d point = transform.point(cast<double>(positions[triangles[i][k]]));
      largest = maximum(largest, dot(point, point));
    }
    return largest;
  }
  TRILUME_HD static Value combine(Value a, Value b) { return maximum(a, b); }
};
TRILUME_REDUCTION(FindReach);

}  // namespace trilume
