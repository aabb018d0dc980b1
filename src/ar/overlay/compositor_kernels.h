#pragma once

// The passes of "ar/overlay/compositor.h".

#include "trilume/image/image_view.h"

#include "ar/overlay/shadows_view.h"
#include "core/camera/distortion.h"
#include "core/camera/lens.h"
#include "core/math/rounding.h"
#include "core/parallel/kernel.h"
#include "core/parallel/team.h"
#include "render/integrator/layers.h"
#include "render/integrator/studio.h"
#include "spatial/ray/pixel_tiles.h"

namespace trilume {
namespace ar {

/// A bilinear lookup table of ideal pixels. It has a node at every fourth pixel of the frame,
/// starting one pixel before the first. A fisheye's holds its rays' stereographic coordinates.
struct UndistortionMap {
  static constexpr int step = 4;

  /// There are no nodes for a lens with no distortion.
  Span<Vec2f> nodes;
  int columns;

  TRILUME_INLINE Vec2f at(float x, float y) const {
    if (nodes.empty()) return {x, y};
    const Vec2f place{(x + 1) / step, (y + 1) / step};
    const Vec2i node{static_cast<int>(place.x), static_cast<int>(place.y)};
    const auto mixed = [](Vec2f a, Vec2f b, float share) {
      return Vec2f{a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
    };
    const Vec2f* first = &nodes[node.y * columns + node.x];
    const float across = place.x - static_cast<float>(node.x);
    return mixed(mixed(first[0], first[1], across),
                 mixed(first[columns], first[columns + 1], across),
                 place.y - static_cast<float>(node.y));
  }

  /// Returns the change from one pixel to the next, along a row for a `stride` of 1, and down a
  /// column for one of `columns`.
  TRILUME_INLINE Vec2f slope_at(float x, float y, int stride) const {
    const Vec2f* first =
        &nodes[static_cast<int>((y + 1) / step) * columns + static_cast<int>((x + 1) / step)];
    return (first[stride] - first[0]) * (1.0f / step);
  }
};

struct FillUndistortionMap {
  static constexpr Index grain = 256;
  UndistortionMap map;
  Distortion<double> lens;

  TRILUME_HD void operator()(Index i) const {
    const int x = static_cast<int>(i) % map.columns * UndistortionMap::step - 1;
    const int y = static_cast<int>(i) / map.columns * UndistortionMap::step - 1;
    const Vec2<double> pixel{static_cast<double>(x), static_cast<double>(y)};
    if (lens.is_fisheye) {
      const Vec3f ray = cast<float>(lens.fisheye_ray(pixel));
      map.nodes[i] = {ray.x, ray.y};
    } else {
      const Vec2<double> ideal = lens.undistort(pixel);
      map.nodes[i] = {static_cast<float>(ideal.x), static_cast<float>(ideal.y)};
    }
  }
};

/// Converts a frame of any type to 8-bit RGB.
struct ToRgbBytes {
  ImageView frame;
  MutableImageView out;

  TRILUME_HD void operator()(Index i) const {
    const int x = static_cast<int>(i) % out.width;
    const int y = static_cast<int>(i) / out.width;
    for (int c = 0; c < 3; ++c) {
      const int k = x * frame.channels + (frame.channels < 3 ? 0 : c);
      const float value =
          frame.type == ScalarType::uint8    ? float_from(frame.row<std::uint8_t>(y)[k])
          : frame.type == ScalarType::uint16 ? float_from(frame.row<std::uint16_t>(y)[k]) / 257
                                             : frame.row<float>(y)[k] * 255;
      out.row<std::uint8_t>(y)[3 * x + c] = rounded_to<std::uint8_t>(value);
    }
  }
};

/// A rectangle of a frame's pixels.
struct Region {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  TRILUME_INLINE Index size() const { return Index{width} * height; }
  TRILUME_INLINE Vec2i pixel(Index i) const {
    return {left + static_cast<int>(i) % width, top + static_cast<int>(i) / width};
  }
};

/// The colour is linear, and is multiplied by the share of the pixel that it covers.
struct alignas(16) PremultipliedPixel {
  Vec3f color;
  float alpha;
};

/// The frame, the camera and the buffers, which all passes share.
struct Canvas {
  MutableImageView out;
  /// A fisheye's has a focal length of 1, so that it holds the camera's axes.
  Lens lens;
  bool is_fisheye;
  UndistortionMap ideal;
  ShadowsView shadows;
  /// The rectangle round the model, and the model's colour at each of its pixels.
  Region region;
  Span<PremultipliedPixel> colors;
  /// The first element is a count, and the rest list the region's pixels that lie on edges.
  Span<std::uint32_t> edges;

  TRILUME_INLINE Ray ray_through(float x, float y) const {
    const Vec2f at = ideal.at(x, y);
    if (!is_fisheye) return {lens.eye, lens.direction_through(at.x, at.y)};
    return {lens.eye, from_camera(at, stereographic_depth(at))};
  }

  /// Returns how the ray's direction changes over `side` pixels.
  TRILUME_INLINE RayDifferentials differentials_at(float x, float y, float side) const {
    if (!is_fisheye) return {lens.per_column * side, lens.per_row * side};
    const Vec2f at = ideal.at(x, y);
    const Vec2f across = ideal.slope_at(x, y, 1) * side;
    const Vec2f down = ideal.slope_at(x, y, ideal.columns) * side;
    return {from_camera(across, -dot(at, across) / 2), from_camera(down, -dot(at, down) / 2)};
  }

  TRILUME_INLINE Vec3f from_camera(Vec2f xy, float z) const {
    return lens.per_column * xy.x + lens.per_row * xy.y + lens.forward * z;
  }

  /// Returns the t at which a ray comes down on the target's plane, or infinity if it does not.
  TRILUME_INLINE static float ground_distance(const Ray& ray) {
    return ray.origin.z > 0 && ray.direction.z < 0 ? -ray.origin.z / ray.direction.z : INFINITY;
  }

  /// Darkens a pixel by the ground's shadow, and composites the model over it.
  TRILUME_INLINE void finish(Vec2i pixel, const PremultipliedPixel& model) const {
    std::uint8_t* bytes = out.row<std::uint8_t>(pixel.y) + 3 * pixel.x;
    Vec3f color = model.color;
    if (model.alpha < 1) {
      const Ray ray = ray_through(static_cast<float>(pixel.x), static_cast<float>(pixel.y));
      const float shade = shadows.shade_at(ray.origin + ray.direction * ground_distance(ray));
      if (model.alpha == 0 && shade == 1) return;
      const Vec3f behind =
          Vec3f{float_from(bytes[0]), float_from(bytes[1]), float_from(bytes[2])} * shade;
      if (model.alpha == 0) {
        for (int c = 0; c < 3; ++c) bytes[c] = rounded_to<std::uint8_t>(behind[c]);
        return;
      }
      color += srgb_to_linear(behind / 255) * (1 - model.alpha);
    }
    for (int c = 0; c < 3; ++c) bytes[c] = to_srgb_byte(color[c]);
  }
};

/// Finishes the pixels of `area`, which holds the region, but only lists those on edges.
struct FinishFlats : Canvas {
  static constexpr Index grain = 2048;
  Region area;
  bool lists_edges;

  TRILUME_HD void operator()(Index i) const {
    const Vec2i pixel = area.pixel(i);
    const int x = pixel.x - region.left;
    const int y = pixel.y - region.top;
    if (x < 0 || y < 0 || x >= region.width || y >= region.height) return finish(pixel, {});
    const int place = y * region.width + x;
    if (lists_edges && is_edge(x, y)) {
      edges[1 + atomic_reserve(edges[0], 1)] = place;
    } else {
      finish(pixel, colors[place]);
    }
  }

  /// Whether a pixel stands out from the mean of two opposite neighbours, as none does in a smooth
  /// gradient.
  TRILUME_INLINE bool is_edge(int x, int y) const {
    const auto at = [&](int dx, int dy) {
      return colors[minimum(maximum(y + dy, 0), region.height - 1) * region.width +
                    minimum(maximum(x + dx, 0), region.width - 1)];
    };
    const PremultipliedPixel own = at(0, 0);
    const auto bends = [&](int dx, int dy) {
      const PremultipliedPixel a = at(dx, dy);
      const PremultipliedPixel b = at(-dx, -dy);
      const Vec3f second_difference = a.color + b.color - own.color * 2;
      // The eye judges a step in light by the root of the light round it.
      return std::fabs(a.alpha + b.alpha - 2 * own.alpha) > 0.05f ||
             dot(second_difference, second_difference) >
                 0.02f * max_component(a.color + b.color + own.color);
    };
    return bends(1, 0) || bends(0, 1);
  }
};

template <bool see_through>
struct ModelTracer : Canvas {
  static constexpr int layers = 10;

  MeshView scene;
  SurfacesView surfaces;
  MaterialsView materials;
  Studio studio;
  /// The model's longest side.
  float size;

  /// `side` is that of the square that the ray stands for, in pixels.
  TRILUME_INLINE PremultipliedPixel trace(float x, float y, float side) const {
    Ray ray = ray_through(x, y);
    // No ray falls on a pixel beyond the lens's field.
    if (std::isnan(ray.direction.x)) return {};
    // The plane hides what lies beneath it, but not what lies on it.
    ray.t_max = ground_distance(ray) * 1.0001f;
    const RayDifferentials differentials = differentials_at(x, y, side);
    PremultipliedPixel model{};
    blend_layers<see_through>(scene, materials, ray, differentials, layers,
                              [&](const Hit& hit, Vec3f color, float weight) {
                                if (!hit.found()) return;
                                model.color += lit(ray, hit, color) * weight;
                                model.alpha += weight;
                              });
    return model;
  }

  TRILUME_INLINE Vec3f lit(const Ray& ray, const Hit& hit, Vec3f color) const {
    const SurfacePoint point = surfaces.at(ray, hit);
    const Vec2f seen = shadows.model.visibility(point.position, point.face_normal);
    // Below the horizon is the ground, which is in the model's shadow near its foot.
    const float skyward = 0.5f + 0.5f * point.smooth_normal.z;
    const float ground = 0.4f + 0.6f * ramp(3 * point.position.z / size);
    return tone_mapped(studio.light(point.smooth_normal, color, -normalized(ray.direction))
                           .dimmed(skyward * seen.x + (1 - skyward) * ground, seen.y));
  }
};

/// Traces one ray through each of the region's pixels, which `tiles` numbers.
template <bool see_through>
struct TraceCenters : ModelTracer<see_through> {
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr Index grain = 256;
  PixelTiles tiles;

  TRILUME_INLINE void operator()(Index i) const {
    const Region& within = this->region;
    if (i == 0) this->edges[0] = 0;
    const auto x = static_cast<int>(tiles.pixel(i).x);
    const auto y = static_cast<int>(tiles.pixel(i).y);
    if (x >= within.width || y >= within.height) return;
    this->colors[y * within.width + x] =
        this->trace(static_cast<float>(within.left + x), static_cast<float>(within.top + y), 1);
  }
};

using EdgeTeam = Team<8>;

/// Supersamples the edge pixels. Each item is a member of one of `teams` teams, which take the
/// pixels in turn.
template <bool see_through>
struct FinishEdges : ModelTracer<see_through> {
  static constexpr int block_size = 64;
  static constexpr Index grain = 32;
  Span<const Sample> samples;
  Index teams;

  TRILUME_INLINE void operator()(Index i) const {
    const auto member = static_cast<int>(i % EdgeTeam::members);
    for (Index edge = i / EdgeTeam::members; edge < this->edges[0]; edge += teams) {
      const Vec2i pixel = this->region.pixel(this->edges[1 + edge]);
      const PremultipliedPixel model = supersample(pixel, member);
      if (member == 0) this->finish(pixel, model);
    }
  }

  /// Samples are summed in their order, whatever the team's size.
  TRILUME_INLINE PremultipliedPixel supersample(Vec2i pixel, int member) const {
    PremultipliedPixel sum{};
    TRILUME_NO_UNROLL
    for (int first = 0; first < samples.size(); first += EdgeTeam::members) {
      PremultipliedPixel own{};
      if (first + member < samples.size()) {
        const Vec2f offset = samples[first + member].offset;
        own = this->trace(static_cast<float>(pixel.x) + offset.x,
                          static_cast<float>(pixel.y) + offset.y, 0.5f);
      }
      for (int other = 0; other < EdgeTeam::members; ++other) {
        const auto theirs = [&](float mine) { return EdgeTeam::value_of(other, mine); };
        sum.color += Vec3f{theirs(own.color.x), theirs(own.color.y), theirs(own.color.z)};
        sum.alpha += theirs(own.alpha);
      }
    }
    const auto count = static_cast<float>(samples.size());
    return {sum.color / count, sum.alpha / count};
  }
};

}  // namespace ar

TRILUME_KERNEL(ar::FillUndistortionMap);
TRILUME_KERNEL(ar::ToRgbBytes);
TRILUME_KERNEL(ar::FinishFlats);
TRILUME_KERNEL(ar::TraceCenters<false>);
TRILUME_KERNEL(ar::TraceCenters<true>);
TRILUME_KERNEL(ar::FinishEdges<false>);
TRILUME_KERNEL(ar::FinishEdges<true>);

}  // namespace trilume
