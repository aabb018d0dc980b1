#pragma once

// The colour picture takes two passes over a band of rows. The first traces rays, and keeps each
// pixel's lighting apart from how much of it is blocked. The second pools the blocking among pixels
// on one surface, which removes its noise and leaves colours and edges sharp.

#include "core/kernel.h"
#include "render/lens.h"
#include "render/studio.h"
#include "spatial/pixel_tiles.h"

namespace trilume {

/// Sums over a pixel's samples.
struct alignas(16) TracedPixel {
  Lighting lighting;
  Vec3f normal;
  /// From the eye.
  Vec3f position;
  float on_model;
  float sky_seen;
  /// Samples that face the key light, and those of them that see it.
  float key_faced;
  float key_seen;
  float on_floor;
  float floor_shadow;
};

/// The rows from `top`, as an array.
struct Band {
  std::uint32_t width;
  std::uint32_t top;
  std::uint32_t rows;
  Span<TracedPixel> pixels;

  TRILUME_INLINE TracedPixel& at(std::uint32_t x, std::uint32_t y) const {
    return pixels[Index{y - top} * width + x];
  }
};

template <class SceneView>
struct TraceBand {
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr Index grain = 128;

  SceneView scene;
  SurfacesView surfaces;
  Lens lens;
  Studio studio;
  Span<const Sample> samples;
  int samples_per_pixel;
  PixelTiles tiles;
  Band band;

  TRILUME_INLINE void operator()(Index i) const {
    const auto [x, row] = tiles.pixel(i);
    if (x >= band.width || row >= band.rows) return;
    const std::uint32_t y = band.top + row;
    const Index first =
        Index{y % pattern_side * pattern_side + x % pattern_side} * samples_per_pixel;
    TracedPixel pixel{};
    for (Index s = first; s < first + samples_per_pixel; ++s) {
      const Vec2f offset = samples[s].offset;
      trace(lens.ray_through(static_cast<float>(x) + offset.x, static_cast<float>(y) + offset.y),
            samples[s], pixel);
    }
    band.at(x, y) = pixel;
  }

  TRILUME_INLINE void trace(const Ray& ray, const Sample& sample, TracedPixel& pixel) const {
    const Hit hit = closest_hit(scene, ray);
    const float t = hit.found() ? hit.t : floor_distance(ray);
    if (!(t >= 0 && t < INFINITY)) return;

    Vec3f start = ray.origin + ray.direction * t;
    Vec3f normal = studio.up;
    Vec3f face = studio.up;
    if (hit.found()) {
      const SurfacePoint point = surfaces.at(ray, hit);
      const Lighting lighting = studio.light(point, -normalized(ray.direction));
      pixel.lighting.ambient += lighting.ambient;
      pixel.lighting.key += lighting.key;
      pixel.normal += point.smooth_normal;
      pixel.position += point.position - ray.origin;
      start = point.lifted;
      normal = point.smooth_normal;
      face = point.face_normal;
    }

    Ray to_sky{start, turned_to(normal, sample.sky_direction), 0,
               studio.occlusion_radius(t) * sample.sky_reach};
    to_sky.direction += face * (-2 * minimum(dot(to_sky.direction, face), 0.0f));
    // The key light has a size, but a surface's own horizon is already in its lighting.
    const Ray to_key{start, sample.key_direction};
    const bool faces_key = dot(normal, to_key.direction) > 0;
    // One loop, so that the GPU has one copy of the traversal for all its threads to share.
    bool sky_seen = false;
    bool key_seen = false;
    TRILUME_NO_UNROLL
    for (int k = 0; k < (faces_key ? 2 : 1); ++k) {
      (k == 0 ? sky_seen : key_seen) = !any_hit(scene, k == 0 ? to_sky : to_key);
    }

    if (hit.found()) {
      const float to_floor = floor_distance(to_sky);
      const bool ends_on_floor = to_floor >= 0 && to_floor < to_sky.t_max;
      pixel.on_model += 1;
      pixel.sky_seen += !sky_seen ? 0 : ends_on_floor ? 0.6f : 1;
      pixel.key_faced += faces_key ? 1 : 0;
      pixel.key_seen += key_seen ? 1 : 0;
    } else {
      pixel.on_floor += 1;
      pixel.floor_shadow += (sky_seen ? 0 : 0.6f) + (faces_key && !key_seen ? 0.3f : 0);
    }
  }

  /// NaN or negative when the ray does not come down on a floor.
  TRILUME_INLINE float floor_distance(const Ray& ray) const {
    const float rise = dot(ray.direction, studio.up);
    return rise < 0 ? (studio.floor_height - dot(ray.origin, studio.up)) / rise : -1;
  }
};
TRILUME_KERNEL(TraceBand<MeshView>);
TRILUME_KERNEL(TraceBand<InstancesView>);

struct ResolveBand {
  static constexpr Index grain = 1024;
  /// The traced band must reach this many rows past the resolved ones, where the picture does.
  static constexpr int apron = 3;

  Band band;
  std::uint32_t first_row;
  std::uint32_t height;
  float samples;
  /// A pixel's width at distance 1.
  float pixel_angle;
  Span<std::uint8_t> picture;

  TRILUME_HD void operator()(Index i) const {
    const auto x = static_cast<std::uint32_t>(i % band.width);
    const auto y = static_cast<std::uint32_t>(first_row + i / band.width);
    const TracedPixel& own = band.at(x, y);
    const float shadow = own.on_floor > 0 ? own.on_floor * pooled_floor_shadow(x, y) : 0;
    Vec3f color = Studio::backdrop() * (samples - own.on_model - shadow);
    if (own.on_model > 0) color += pooled_lighting(x, y);
    for (int c = 0; c < 3; ++c) {
      picture[3 * (Index{y} * band.width + x) + c] = encode(color[c] / samples);
    }
  }

  /// Calls `add(pixel, dx, dy)` for the pixels within `reach`, with their distances along x and y.
  template <class Add>
  TRILUME_INLINE void for_neighbors(std::uint32_t x, std::uint32_t y, int reach,
                                    const Add& add) const {
    for (int dy = -reach; dy <= reach; ++dy) {
      for (int dx = -reach; dx <= reach; ++dx) {
        // Left of or above the picture, the unsigned sums wrap round and fail too.
        if (x + dx >= band.width || y + dy >= height) continue;
        add(band.at(x + dx, y + dy), dx < 0 ? -dx : dx, dy < 0 ? -dy : dy);
      }
    }
  }

  // Both filters give each pixel of the pattern the same total weight.

  TRILUME_INLINE float pooled_floor_shadow(std::uint32_t x, std::uint32_t y) const {
    float shadow = 0;
    float total = 0;
    for_neighbors(x, y, apron, [&](const TracedPixel& other, int dx, int dy) {
      const auto weight = static_cast<float>((pattern_side - dx) * (pattern_side - dy));
      shadow += weight * other.floor_shadow;
      total += weight * other.on_floor;
    });
    return shadow / total;
  }

  TRILUME_INLINE Vec3f pooled_lighting(std::uint32_t x, std::uint32_t y) const {
    const TracedPixel& own = band.at(x, y);
    const Vec3f normal = normalized(own.normal);
    const Vec3f position = own.position / own.on_model;
    const float tolerance = 4 * pixel_angle * max_component(absolute(position));
    float sky_seen = 0;
    float on_model = 0;
    float key_seen = 0;
    float key_faced = 0;
    for_neighbors(x, y, pattern_side / 2, [&](const TracedPixel& other, int dx, int dy) {
      if (other.on_model == 0) return;
      float weight = (dx == pattern_side / 2 ? 0.5f : 1) * (dy == pattern_side / 2 ? 0.5f : 1);
      if (&other != &own) {
        const float off_plane = std::fabs(dot(other.position / other.on_model - position, normal));
        const float alike = dot(normal, normalized(other.normal));
        // A pixel that straddles an edge is like none of its neighbours, and still needs some.
        weight *= maximum(ramp(2 - 2 * off_plane / tolerance) * ramp(4 * alike - 2.6f), 0.06f);
      }
      sky_seen += weight * other.sky_seen;
      on_model += weight * other.on_model;
      key_seen += weight * other.key_seen;
      key_faced += weight * other.key_faced;
    });
    // Some light always comes back from whatever is in the way.
    const float sky = 0.12f + 0.88f * sky_seen / on_model;
    return own.lighting.ambient * sky +
           own.lighting.key * (key_faced > 0 ? key_seen / key_faced : 0);
  }

  /// Clamps to [0, 1], with NaN as 0.
  TRILUME_INLINE static float ramp(float value) { return value > 0 ? minimum(value, 1.0f) : 0; }

  TRILUME_INLINE static std::uint8_t encode(float linear) {
    // Above the knee, brightness bends toward white instead of clipping.
    constexpr float knee = 0.8f;
    const float over = maximum(linear - knee, 0.0f);
    const float value = ramp(linear - over + over / (1 + over / (1 - knee)));
    const float srgb =
        value <= 0.0031308f ? 12.92f * value : 1.055f * std::pow(value, 1 / 2.4f) - 0.055f;
    return static_cast<std::uint8_t>(std::rint(255 * srgb));
  }
};
TRILUME_KERNEL(ResolveBand);

}  // namespace trilume
