#pragma once

// Ray traversal for a scene whose instances are too far apart for float32. The top-level BVH only
// culls, and its boxes are padded for the rounding of the ray. Each instance then gets a ray of its
// own, which is advanced to it and made relative to it in float64.

#include "spatial/ray/exact_ray.h"
#include "spatial/ray/traverse.h"

namespace trilume {
namespace detail {

template <class Visit>
TRILUME_INLINE bool visit_exact_hits_in(const ExactView& scene, std::uint32_t instance,
                                        const ExactRay& ray, const double& t_max,
                                        const Visit& visit) {
  const Placement& placement = scene.placements[instance];
  const InstanceFrame& frame = scene.frames[instance];
  const AdvancedRay near({ray.origin - frame.offset, ray.direction}, frame.sphere);
  // This limit only culls, so it errs on the far side.
  const auto own_limit = [&] {
    return minimum(rounded_up(maximum(near.own_t(t_max * (1 + 0x1p-50)), 0.0)), FLT_MAX);
  };
  float limit = own_limit();
  const Ray inner{placement.to_mesh.vector(cast<float>(near.origin)),
                  placement.to_mesh.vector(cast<float>(near.direction))};
  return visit_hits(placement.bvh, inner, limit, [&](TriangleHit hit) {
    const double t = near.given_t(hit.t);
    if (t < ray.t_min || t > t_max) return false;
    hit.instance = static_cast<std::int32_t>(instance);
    hit.t = static_cast<float>(t);
    hit.corner_ahead = static_cast<float>(near.given_t(hit.corner_ahead / hit.speed));
    hit.speed = 1;
    hit.origin = placement.to_mesh.vector(cast<float>(ray.origin - frame.offset));
    const bool stops = visit(hit, t);
    limit = own_limit();
    return stops;
  });
}

}  // namespace detail

/// Does `visit_hits`, but calls `visit(const TriangleHit&, double t)`, because hits that are far
/// along the ray can have one t in float32. The ray's origin is relative to the scene's, and must
/// be within reach.
template <class Visit>
TRILUME_INLINE bool visit_exact_hits(const ExactView& scene, const ExactRay& ray,
                                     const double& t_max, const Visit& visit) {
  const Vec3f origin = cast<float>(ray.origin);
  const Vec3f direction = cast<float>(ray.direction);
  if (!can_hit(origin, direction) || !(ray.t_min <= t_max)) return false;
  const PreparedRay rounded(origin, direction);
  Siblings stack[TraversalCursor::stack_size];
  TraversalCursor cursor{};
  cursor.begin(stack);
  while (!cursor.done()) {
    LoadedNode node = scene.nodes[cursor.node];
    const float limit = minimum(rounded_up(t_max), FLT_MAX);
    cursor.advance(node, intersect_slots(node, rounded, limit, scene.slack), rounded.octant, stack);
    while (!cursor.items.empty()) {
      if (detail::visit_exact_hits_in(scene, scene.instances[cursor.items.take()], ray, t_max,
                                      visit))
        return true;
    }
  }
  return false;
}

}  // namespace trilume
