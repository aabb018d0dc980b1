#pragma once

#include "spatial/sign/query_point.h"

namespace trilume {

/// Calls `visit(hit)` for the hits of a ray that runs from a point in a box to beyond that box.
template <class SceneView, class Visit>
TRILUME_INLINE void visit_way_out(const SceneView& scene, const Box3f& box,
                                  QueryPoint<SceneView> point, float t_max, const Visit& visit) {
  // The triangle test rounds least along an axis, and the shortest way out of the box meets the
  // fewest triangles.
  const Vec3f down = cast<float>(point) - box.min;
  const Vec3f up = box.max - cast<float>(point);
  const Vec3f way = minimum(down, up);
  const int axis = way.x <= way.y && way.x <= way.z ? 0 : way.y <= way.z ? 1 : 2;
  Vec3f direction{};
  direction.set(axis, down[axis] < up[axis] ? -1.0f : 1.0f);
  visit_hits_from(scene, point, direction, t_max, [&](const Hit& hit) {
    visit(hit);
    return false;
  });
}

}  // namespace trilume
