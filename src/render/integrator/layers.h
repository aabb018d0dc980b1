#pragma once

// Front-to-back alpha compositing of the surfaces along a ray. Surface k has the weight alpha_k
// T_k, where the transmittance T_k is the product of (1 - alpha) over the surfaces before it.

#include "render/material/material.h"

namespace trilume {

/// A transmittance below this changes no byte of a picture.
constexpr float min_transmittance = 1e-4f;

/// Returns the crossing after `previous`. To get the first, pass a miss whose t is the ray's
/// `t_min`.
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

/// Calls `shade(hit, color, weight)` for each of the nearest `layers` visible surfaces, and then
/// with a miss for the transmittance that remains. Without `see_through`, every surface is opaque.
template <bool see_through, class SceneView, class Shade>
TRILUME_INLINE void blend_layers(const SceneView& scene, const MaterialsView& materials,
                                 const Ray& ray, const RayDifferentials& differentials, int layers,
                                 const Shade& shade) {
  float transmittance = 1;
  Hit hit{.t = ray.t_min};
  TRILUME_NO_UNROLL
  for (int layer = 0; transmittance > min_transmittance;) {
    if constexpr (see_through) {
      hit = layer < layers ? next_crossing(scene, ray, hit) : Hit{};
    } else {
      hit = closest_hit(scene, ray);
    }
    const Rgba rgba = hit.found() ? materials.at(ray, differentials, hit) : Rgba{{}, 1};
    const float weight = see_through ? transmittance * rgba.opacity : 1;
    if (weight == 0) continue;  // a hole is not a layer
    shade(hit, rgba.color, weight);
    transmittance -= weight;
    ++layer;
    if (!see_through) break;
  }
}

}  // namespace trilume
