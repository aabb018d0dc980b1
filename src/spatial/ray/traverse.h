#pragma once

// Ray queries for any module's kernel bodies, on a view from "spatial/scene_view.h":
//
//     const Hit hit = closest_hit(scene, Ray{origin, direction});
//
// For a batch of rays that are known beforehand, "spatial/ray/cast_rays.h" has faster schedules.

#include <cfloat>

#include "spatial/ray/ray_traversal.h"

namespace trilume {

/// Calls `visit(const TriangleHit&)` for each hit from `ray.t_min` to `t_max`, in no fixed order.
/// `visit` may lower `t_max`. It may also return true to stop the traversal, and then this returns
/// true.
template <class SceneView, class Visit>
TRILUME_INLINE bool visit_hits(const SceneView& scene, const Ray& ray, const float& t_max,
                               const Visit& visit) {
  typename RayTraversal<SceneView>::Memory memory;
  RayTraversal<SceneView> traversal;
  traversal.start(scene, ray, memory);
  return traversal.run(scene, t_max, memory, visit);
}

/// Like `visit_hits`, but an edge or a vertex that triangles share counts once; see
/// `Hit::crossing`.
template <class SceneView, class Visit>
TRILUME_INLINE bool visit_crossings(const SceneView& scene, const Ray& ray, const float& t_max,
                                    const Visit& visit) {
  return visit_hits(scene, ray, t_max,
                    [&](const Hit& hit) { return hit.crossing != 0 && visit(hit); });
}

// A hit collector gathers the hits of one ray. `up_to` makes it from the ray's `t_max`, and `add`
// returns true when no more hits are needed.

struct ClosestHitCollector {
  Hit best;

  TRILUME_INLINE static ClosestHitCollector up_to(float t_max) { return {{.t = t_max}}; }
  TRILUME_INLINE const float& t_max() const { return best.t; }
  TRILUME_INLINE bool add(const Hit& hit) {
    if (comes_before(hit, best)) best = {hit.t, hit.triangle, hit.instance, hit.uv};
    return false;
  }
  TRILUME_INLINE Hit result() const { return best.found() ? best : Hit{}; }
};

struct AnyHitCollector {
  float limit;
  bool found = false;

  TRILUME_INLINE static AnyHitCollector up_to(float t_max) { return {t_max}; }
  TRILUME_INLINE const float& t_max() const { return limit; }
  TRILUME_INLINE bool add(const Hit& /*hit*/) { return found = true; }
  TRILUME_INLINE bool result() const { return found; }
};

struct CrossingCollector {
  float limit;
  std::uint32_t count = 0;

  TRILUME_INLINE static CrossingCollector up_to(float t_max) { return {t_max}; }
  TRILUME_INLINE const float& t_max() const { return limit; }
  TRILUME_INLINE bool add(const Hit& hit) {
    count += hit.crossing != 0 ? 1 : 0;
    return false;
  }
  TRILUME_INLINE std::uint32_t result() const { return count; }
};

/// Makes a ray's collector. Its limit is at most FLT_MAX, so that a hit's t is always finite.
template <class HitCollector>
TRILUME_INLINE HitCollector collector_for(const Ray& ray) {
  return HitCollector::up_to(minimum(ray.t_max, FLT_MAX));
}

template <class HitCollector, class SceneView>
TRILUME_INLINE auto collect_hits(const SceneView& scene, const Ray& ray) {
  auto collector = collector_for<HitCollector>(ray);
  visit_hits(scene, ray, collector.t_max(), [&](const Hit& hit) { return collector.add(hit); });
  return collector.result();
}

/// At equal t, the lowest instance and then the lowest triangle wins. `crossing` is not set.
template <class SceneView>
TRILUME_INLINE Hit closest_hit(const SceneView& scene, const Ray& ray) {
  return collect_hits<ClosestHitCollector>(scene, ray);
}

template <class SceneView>
TRILUME_INLINE bool any_hit(const SceneView& scene, const Ray& ray) {
  return collect_hits<AnyHitCollector>(scene, ray);
}

}  // namespace trilume
