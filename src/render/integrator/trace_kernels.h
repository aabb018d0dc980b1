#pragma once

// The first pass of "render/integrator/band.h". Each sample traces a camera ray, and from each
// surface that it sees, an ambient occlusion ray and a shadow ray.

#include "core/parallel/kernel.h"
#include "render/camera/camera_rays.h"
#include "render/integrator/band.h"
#include "render/integrator/layers.h"
#include "spatial/ray/pixel_tiles.h"

namespace trilume {

/// Returns ray differentials that make each sample filter textures over its own part of the pixel.
inline RayDifferentials differentials_of_sample(const Lens& lens, int samples,
                                                double near_depth = 0) {
  const float side = 1 / std::sqrt(static_cast<float>(samples));
  return {lens.per_column * side, lens.per_row * side, static_cast<float>(near_depth)};
}

struct TraceSetup {
  SurfacesView surfaces;
  MaterialsView materials;
  CameraRays camera;
  RayDifferentials differentials;
  Studio studio;
  Shading shading;
  bool shadows;
  int layers;
  Span<const Sample> samples;
  int samples_per_pixel;
  PixelTiles tiles;
  Band band;
};

/// Without `see_through`, every surface is opaque, and rays stop at their first hit. Without
/// `has_near_plane`, they all start at the eye, which saves the GPU registers.
template <class SceneView, bool see_through, bool has_near_plane = false>
struct TraceBand : TraceSetup {
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr Index grain = 128;
  /// An occlusion ray that ends on the floor brings back this fraction of the sky's light.
  static constexpr float floor_bounce = 0.6f;
  /// How much the floor darkens where the sky is hidden, and where the key light is.
  static constexpr float floor_occlusion_weight = 0.6f;
  static constexpr float floor_shadow_weight = 0.3f;

  SceneView scene;
  /// The first pixel to trace, in the numbering of `tiles`.
  Index first_pixel;

  TRILUME_INLINE void operator()(Index i) const {
    const auto [x, row] = tiles.pixel(first_pixel + i);
    if (x >= band.width || row >= band.rows) return;
    const std::uint32_t y = band.top + row;
    const Index first =
        Index{y % pattern_side * pattern_side + x % pattern_side} * samples_per_pixel;
    TracedPixel pixel{};
    for (Index s = first; s < first + samples_per_pixel; ++s) {
      const Vec2f offset = samples[s].offset;
      const Vec2f at{static_cast<float>(x) + offset.x, static_cast<float>(y) + offset.y};
      trace(has_near_plane ? camera.through(at.x, at.y) : camera.from_eye(at.x, at.y), samples[s],
            pixel);
    }
    band.at(x, y) = pixel;
  }

  /// Blends the surfaces along the ray from front to back, and then the floor.
  TRILUME_INLINE void trace(const Ray& ray, const Sample& sample, TracedPixel& pixel) const {
    blend_layers<see_through>(scene, materials, ray, differentials, layers,
                              [&](const Hit& hit, Vec3f color, float weight) {
                                shade(ray, hit, color, weight, sample, pixel);
                              });
  }

  /// Returns the fraction of light that passes along a shadow or occlusion ray.
  TRILUME_INLINE float transmittance_along(const Ray& ray) const {
    if constexpr (see_through) {
      float light = 1;
      const float t_max = minimum(ray.t_max, FLT_MAX);
      const bool blocked = visit_crossings(scene, ray, t_max, [&](const Hit& hit) {
        light *= 1 - materials.at(ray, RayDifferentials{}, hit).opacity;
        return light < min_transmittance;
      });
      return blocked ? 0 : light;
    } else {
      return any_hit(scene, ray) ? 0 : 1;
    }
  }

  /// Adds a hit to the pixel or, for a miss, adds the floor.
  TRILUME_INLINE void shade(const Ray& ray, const Hit& hit, Vec3f color, float weight,
                            const Sample& sample, TracedPixel& pixel) const {
    const float t = hit.found() ? hit.t : floor_distance(ray);
    const float depth = has_near_plane ? camera.depth_at(t) : t;
    if (!(depth >= 0 && depth < INFINITY)) return;

    Vec3f start = ray.origin + ray.direction * t;
    Vec3f normal = studio.up;
    Vec3f face = studio.up;
    if (hit.found()) {
      const SurfacePoint point = surfaces.at(ray, hit);
      const Vec3f to_eye = -normalized(ray.direction);
      pixel.on_model += weight;
      if (shading != Shading::studio) {
        const float facing = shading == Shading::headlight ? dot(point.face_normal, to_eye) : 1;
        pixel.lighting.ambient += color * (facing * weight);
        return;
      }
      const Lighting lighting = studio.light(point.smooth_normal, color, to_eye);
      pixel.lighting.ambient += lighting.ambient * weight;
      pixel.lighting.key += lighting.key * weight;
      pixel.normal += point.smooth_normal * weight;
      pixel.position += (point.position - camera.lens.eye) * weight;
      start = point.lifted;
      normal = point.smooth_normal;
      face = point.face_normal;
    }

    Ray to_sky{start, turned_to(normal, sample.sky_direction), 0,
               studio.occlusion_radius(depth) * sample.sky_reach};
    to_sky.direction += face * (-2 * minimum(dot(to_sky.direction, face), 0.0f));
    // The key light has an area, but the cosine term already dims it near the surface's own
    // horizon. So samples below that horizon are left out, not counted as shadowed.
    const Ray to_key{start, turned_to(studio.to_key, sample.key_direction)};
    const bool faces_key = !shadows || dot(normal, to_key.direction) > 0;
    // Both rays go through one loop, so that the GPU has one copy of the traversal for all its
    // threads to share.
    float sky_visibility = 1;
    float key_visibility = 1;
    TRILUME_NO_UNROLL
    for (int k = 0; shadows && k < (faces_key ? 2 : 1); ++k) {
      (k == 0 ? sky_visibility : key_visibility) = transmittance_along(k == 0 ? to_sky : to_key);
    }

    if (hit.found()) {
      const float to_floor = floor_distance(to_sky);
      const bool ends_on_floor = to_floor >= 0 && to_floor < to_sky.t_max;
      pixel.sky_visibility += weight * sky_visibility * (ends_on_floor ? floor_bounce : 1);
      pixel.key_faced += faces_key ? weight : 0;
      pixel.key_visibility += faces_key ? weight * key_visibility : 0;
    } else {
      pixel.on_floor += weight;
      pixel.floor_shadow += weight * (floor_occlusion_weight * (1 - sky_visibility) +
                                      floor_shadow_weight * (1 - key_visibility));
    }
  }

  /// Returns the t at which the ray comes down on the floor. It is NaN if it never does, and
  /// negative if it has already.
  TRILUME_INLINE float floor_distance(const Ray& ray) const {
    const float rise = dot(ray.direction, studio.up);
    return rise < 0 ? (studio.floor_height - dot(ray.origin, studio.up)) / rise : NAN;
  }
};
TRILUME_KERNEL(TraceBand<MeshView, false>);
TRILUME_KERNEL(TraceBand<MeshView, true>);
TRILUME_KERNEL(TraceBand<InstancesView, false>);
TRILUME_KERNEL(TraceBand<InstancesView, true>);
TRILUME_KERNEL(TraceBand<MeshView, true, true>);
TRILUME_KERNEL(TraceBand<InstancesView, true, true>);

}  // namespace trilume
