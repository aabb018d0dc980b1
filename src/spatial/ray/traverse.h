#pragma once

// Ray queries for any module's kernel bodies, on a view from "spatial/scene_view.h":
//
//     const Hit hit = closest_hit(scene, Ray{origin, direction});
//
// For a batch of rays that are known beforehand, "spatial/ray/cast_rays.h" has faster schedules.

#include <cfloat>

#include "spatial/ray/ray_walk.h"

namespace trilume {

/// Calls `visit(const Hit&)` for each hit from `ray.t_min` to `t_max`, in no fixed order. `visit`
/// may lower `t_max`, or return true to stop, in which case so does this.
template <class SceneView, class Visit>
TRILUME_INLINE bool visit_hits(const SceneView& scene, const Ray& ray, const float& t_max,
                               const Visit& visit) {
  typename RayWalk<SceneView>::Memory memory;
  RayWalk<SceneView> walk;
  walk.start(scene, ray, memory);
  return walk.run(scene, t_max, memory, visit);
}

/// The same, but an edge or a vertex that triangles share counts once; see `Hit::crossing`.
template <class SceneView, class Visit>
TRILUME_INLINE bool visit_crossings(const SceneView& scene, const Ray& ray, const float& t_max,
                                    const Visit& visit) {
  return visit_hits(scene, ray, t_max,
                    [&](const Hit& hit) { return hit.crossing != 0 && visit(hit); });
}

// A tally gathers the hits of one ray. It is made from the ray's `t_max`, and `add` returns true
// when no more are needed.

struct ClosestTally {
  Hit best;

  TRILUME_INLINE static ClosestTally up_to(float t_max) { return {{.t = t_max}}; }
  TRILUME_INLINE const float& t_max() const { return best.t; }
  TRILUME_INLINE bool add(const Hit& hit) {
    if (comes_before(hit, best)) best = {hit.t, hit.triangle, hit.instance, hit.uv};
    return false;
  }
  TRILUME_INLINE Hit result() const { return best.found() ? best : Hit{}; }
};

struct AnyTally {
  float limit;
  bool found = false;

  TRILUME_INLINE static AnyTally up_to(float t_max) { return {t_max}; }
  TRILUME_INLINE const float& t_max() const { return limit; }
  TRILUME_INLINE bool add(const Hit& /*hit*/) { return found = true; }
  TRILUME_INLINE bool result() const { return found; }
};

struct CrossingTally {
  float limit;
  std::uint32_t count = 0;

  TRILUME_INLINE static CrossingTally up_to(float t_max) { return {t_max}; }
  TRILUME_INLINE const float& t_max() const { return limit; }
  TRILUME_INLINE bool add(const Hit& hit) {
    count += hit.crossing != 0 ? 1 : 0;
    return false;
  }
  TRILUME_INLINE std::uint32_t result() const { return count; }
};

/// A hit's t is finite.
template <class Tally>
TRILUME_INLINE Tally tally_for(const Ray& ray) {
  return Tally::up_to(minimum(ray.t_max, FLT_MAX));
}

template <class Tally, class SceneView>
TRILUME_INLINE auto tally_hits(const SceneView& scene, const Ray& ray) {
  auto tally = tally_for<Tally>(ray);
  visit_hits(scene, ray, tally.t_max(), [&](const Hit& hit) { return tally.add(hit); });
  return tally.result();
}

/// At equal t, the lowest instance and then the lowest triangle wins. `crossing` is not set.
template <class SceneView>
TRILUME_INLINE Hit closest_hit(const SceneView& scene, const Ray& ray) {
  return tally_hits<ClosestTally>(scene, ray);
}

template <class SceneView>
TRILUME_INLINE bool any_hit(const SceneView& scene, const Ray& ray) {
  return tally_hits<AnyTally>(scene, ray);
}

}  // namespace trilume
