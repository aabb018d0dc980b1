#pragma once

// What the sign rules do with a query point, which is relative to the scene's origin. It is float64
// in an `ExactView`, and float32 in the others.

#include "spatial/ray/exact_traversal.h"

namespace trilume {

template <class SceneView>
using QueryPoint = std::conditional_t<std::is_same_v<SceneView, ExactView>, Vec3d, Vec3f>;

/// These two carry a point into the coordinates of an instance's mesh.
TRILUME_INLINE Vec3f point_in_mesh(const InstancesView& scene, std::uint32_t instance,
                                   Vec3f point) {
  return scene.placements[instance].point_to_mesh(point);
}

TRILUME_INLINE Vec3f point_in_mesh(const InstancesView& scene, std::uint32_t instance,
                                   Vec3d point) {
  return scene.placements[instance].to_mesh.vector(
      cast<float>(point - scene.frames[instance].offset));
}

/// Does `visit_hits` for a ray from the point.
template <class SceneView, class Visit>
TRILUME_INLINE bool visit_hits_from(const SceneView& scene, QueryPoint<SceneView> point,
                                    Vec3f direction, float t_max, const Visit& visit) {
  if constexpr (std::is_same_v<SceneView, ExactView>) {
    return visit_exact_hits(scene, {point, cast<double>(direction)}, t_max,
                            [&](const Hit& hit, double /*t*/) { return visit(hit); });
  } else {
    return visit_hits(scene, Ray{point, direction}, t_max, visit);
  }
}

}  // namespace trilume
