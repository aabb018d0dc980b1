#pragma once

// The surfaces along a ray, from front to back.

#include "render/material/material.h"

namespace trilume {

/// Less light than this changes no byte of a picture.
constexpr float least_light = 1e-4f;

/// The crossing after `previous`, which for the first is a miss at the ray's `t_min`.
template <class SceneView>
TRILUME_INLINE Hit next_crossing(const SceneView& scene, Ray ray, const Hit& previous) {
  ray.t_min = previous.t;
  Hit next{.t = minimum(ray.t_max, FLT_MAX)};
  visit_crossings(scene, ray, next.t, [&](const Hit& hit) {
    const bool is_new = !previous.found() || comes_before(previous, hit);
    if (is_new && comes_before(hit, next)) next = hit;
    return false;
  });
  return next;
}

/// Calls `shade(hit, color, weight)` for each of the nearest `layers` surfaces that shows, and with
/// a miss for whatever they leave. Without `see_through`, every surface is opaque.
template <bool see_through, class SceneView, class Shade>
TRILUME_INLINE void blend_layers(const SceneView& scene, const MaterialsView& materials,
                                 const Ray& ray, const RayDifferentials& differentials, int layers,
                                 const Shade& shade) {
  float left = 1;
  Hit hit{.t = ray.t_min};
  TRILUME_NO_UNROLL
  for (int layer = 0; left > least_light;) {
    if constexpr (see_through) {
      hit = layer < layers ? next_crossing(scene, ray, hit) : Hit{};
    } else {
      hit = closest_hit(scene, ray);
    }
    const Rgba rgba = hit.found() ? materials.at(ray, differentials, hit) : Rgba{{}, 1};
    const float weight = see_through ? left * rgba.opacity : 1;
    if (weight == 0) continue;  // a hole is not a layer
    shade(hit, rgba.color, weight);
    left -= weight;
    ++layer;
    if (!see_through) break;
  }
}

}  // namespace trilume
