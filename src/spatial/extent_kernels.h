#pragma once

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

}  // namespace trilume
