#pragma once

#include "core/math/affine.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"

namespace trilume {

struct FindExtent {
  struct Value {
    double largest = -INFINITY;
  };
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Vec3d direction;

  TRILUME_HD Value operator()(Index i) const {
    const Corners<double> p = corners_of<double>(positions, triangles[i]);
    return {max_component(Vec3d{dot(p.a, direction), dot(p.b, direction), dot(p.c, direction)})};
  }
  TRILUME_HD static Value combine(Value a, Value b) { return {maximum(a.largest, b.largest)}; }
};
TRILUME_REDUCTION(FindExtent);

/// The largest squared distance of a triangle's corner from zero, after a transform.
struct FindReach {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Affine<double> transform;

  TRILUME_HD double operator()(Index i) const {
    double largest = 0;
    for (int k = 0; k < 3; ++k) {
      const Vec3d point = transform.point(cast<double>(positions[triangles[i][k]]));
      largest = maximum(largest, dot(point, point));
    }
    return largest;
  }
  TRILUME_HD static double combine(double a, double b) { return maximum(a, b); }
};
TRILUME_REDUCTION(FindReach);

}  // namespace trilume
