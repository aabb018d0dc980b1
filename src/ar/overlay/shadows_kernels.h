#pragma once

// The two passes of "ar/overlay/shadows.h".

#include "ar/overlay/shadows_view.h"
#include "core/parallel/kernel.h"
#include "render/integrator/layers.h"
#include "render/integrator/surface.h"

namespace trilume {
namespace ar {

/// Parallel rays, which end on a lattice of the ground.
struct LightBeam {
  /// The direction toward the light, scaled to a z of 1.
  Vec3f slant;
  /// This is 0 for the sky, and 1 for the key light.
  int light;
  Vec2f first_end;
  int columns;
  /// How many rays the beams before it have.
  int first_ray;
  /// What a ray that is wholly blocked takes from its texel, in units of `CastLight::black`.
  float darkness;
};

/// Each item follows one ray of a beam through the model, down to the ground.
struct CastLight {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  static constexpr float black = 1 << 24;
  static constexpr int most_crossings = 24;

  MeshView scene;
  SurfacesView surfaces;
  MaterialsView materials;
  bool is_see_through;
  Span<const LightBeam> beams;
  float cell;
  /// Rays start at the height `top`, above the model. Farther things than the range hide no sky.
  float top;
  float occlusion_range;
  VisibilityGrid model;
  GroundGrid ground;
  Span<std::uint32_t> darkness;

  TRILUME_HD void operator()(Index i) const {
    int number = 0;
    for (auto end = static_cast<int>(beams.size()); end - number > 1;) {
      const int middle = (number + end) / 2;
      (beams[middle].first_ray <= i ? number : end) = middle;
    }
    const LightBeam beam = beams[number];
    const int column = (static_cast<int>(i) - beam.first_ray) % beam.columns;
    const int row = (static_cast<int>(i) - beam.first_ray) / beam.columns;
    const Vec3f end{beam.first_end.x + cell * static_cast<float>(column),
                    beam.first_end.y + cell * static_cast<float>(row), 0};
    const Ray ray{end + beam.slant * top, -normalized(beam.slant), 0, top * length(beam.slant)};

    float light = 1;
    Hit hit{.t = 0};
    Hit last{.t = 0};
    // This is the `crossing` of a ray that goes in, whichever way the mesh is wound.
    std::int32_t inward = 0;
    const auto occlusion_at = [&](float t) {
      return (1 - light) * (beam.light == 1 ? 1 : ramp(1 - (t - last.t) / occlusion_range));
    };
    TRILUME_NO_UNROLL
    for (int crossing = 0; crossing < most_crossings; ++crossing) {
      hit = next_crossing(scene, ray, hit);
      if (!hit.found()) break;
      const float opacity = is_see_through ? materials.at(ray, RayDifferentials{}, hit).opacity : 1;
      if (opacity == 0) continue;
      const Vec3f normal = surfaces.face_normal(ray, hit);
      // The inside of a thin wall, or the twin of a doubled face, would darken the outside.
      const float depth = (last.t - hit.t) * dot(normal, ray.direction);
      if (!last.found()) inward = hit.crossing;
      if (!last.found() || depth > cell * (hit.crossing == inward ? 0.01f : 3))
        model.add(ray.origin + ray.direction * hit.t, normal, beam.light, 1 - occlusion_at(hit.t));
      light *= 1 - opacity;
      last = hit;
    }
    const Vec2f place = ground.place_of(end);
    if (light == 1 || !ground.is_within(place, 0)) return;
    atomic_add(darkness[static_cast<int>(place.y) * ground.texels.x + static_cast<int>(place.x)],
               static_cast<std::uint32_t>(beam.darkness * occlusion_at(ray.t_max)));
  }
};

/// Blurs the ground's darkness, which hides the single beams.
struct ShadeGround {
  static constexpr Index grain = 1024;
  static constexpr int reach = 2;

  GroundGrid ground;
  Span<const std::uint32_t> darkness;
  Span<float> shade;

  TRILUME_HD void operator()(Index i) const {
    const int x = static_cast<int>(i) % ground.texels.x;
    const int y = static_cast<int>(i) / ground.texels.x;
    float sum = 0;
    for (int row = maximum(y - reach, 0); row <= minimum(y + reach, ground.texels.y - 1); ++row) {
      for (int k = maximum(x - reach, 0); k <= minimum(x + reach, ground.texels.x - 1); ++k) {
        const int weight = (reach + 1 - std::abs(row - y)) * (reach + 1 - std::abs(k - x));
        sum += static_cast<float>(weight) * static_cast<float>(darkness[row * ground.texels.x + k]);
      }
    }
    constexpr float weights = (reach + 1) * (reach + 1) * (reach + 1) * (reach + 1);
    const float dark = sum / (weights * CastLight::black);
    // sRGB is nearly the square root of light.
    shade[i] = std::sqrt(1 - minimum(dark, 0.9f));
  }
};

}  // namespace ar

TRILUME_KERNEL(ar::CastLight);
TRILUME_KERNEL(ar::ShadeGround);

}  // namespace trilume
