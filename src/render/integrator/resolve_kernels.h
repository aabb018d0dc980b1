#pragma once

// The second pass of "render/integrator/band.h": denoising, tone mapping, and compositing over the
// background.

#include "core/math/srgb.h"
#include "core/parallel/kernel.h"
#include "render/integrator/band.h"

namespace trilume {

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
  float near_depth;
  bool in_studio;
  bool transparent;
  /// The background's colour, in linear light.
  Vec3f background;
  Span<std::uint8_t> picture;

  TRILUME_HD void operator()(Index i) const {
    const auto x = static_cast<std::uint32_t>(i % band.width);
    const auto y = static_cast<std::uint32_t>(first_row + i / band.width);
    const TracedPixel& own = band.at(x, y);
    const float shadow = own.on_floor > 0 ? own.on_floor * denoised_floor_shadow(x, y) : 0;
    Vec3f color = own.lighting.ambient;
    if (in_studio && own.on_model > 0)
      color = tone_mapped(denoised_lighting(x, y) / own.on_model) * own.on_model;
    const float uncovered = maximum(samples - own.on_model, 0.0f);

    std::uint8_t* bytes = &picture[(transparent ? 4 : 3) * (Index{y} * band.width + x)];
    if (transparent) {
      // The floor's shadow is black. Other programs blend pictures in sRGB, where an alpha of
      // `veil` darkens any background as much as the shadow does in linear light.
      constexpr float gamma = 2.2f;
      const float veil = shadow > 0 ? 1 - std::pow(ramp(1 - shadow / uncovered), 1 / gamma) : 0;
      const float covered = own.on_model + uncovered * veil;
      bytes[3] = to_byte(covered / samples);
      const bool shows = bytes[3] > 0 && own.on_model > 0;
      color = shows ? color * (std::pow(own.on_model / covered, gamma) / own.on_model) : Vec3f{};
    } else {
      color = (color + background * (uncovered - shadow)) / samples;
    }
    for (int c = 0; c < 3; ++c) bytes[c] = to_srgb_byte(color[c]);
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

  // Both denoising filters give each pixel of the sampling pattern the same total weight, so the
  // pattern does not show.

  /// Denoises the floor's shadow with a tent filter.
  TRILUME_INLINE float denoised_floor_shadow(std::uint32_t x, std::uint32_t y) const {
    float shadow = 0;
    float total = 0;
    for_neighbors(x, y, apron, [&](const TracedPixel& other, int dx, int dy) {
      const auto weight = static_cast<float>((pattern_side - dx) * (pattern_side - dy));
      shadow += weight * other.floor_shadow;
      total += weight * other.on_floor;
    });
    return shadow / total;
  }

  /// Denoises the ambient occlusion and the key light's visibility, and applies them to the pixel's
  /// own lighting. It is a joint (cross) bilateral filter: a box, in which a neighbour counts less
  /// as it leaves the pixel's tangent plane or as its normal turns away.
  TRILUME_INLINE Vec3f denoised_lighting(std::uint32_t x, std::uint32_t y) const {
    // A neighbour's weight falls to zero at this many pixel widths from the tangent plane.
    constexpr float plane_tolerance = 4;
    // It also falls from 1 to 0 as the cosine between the normals goes from 0.9 to 0.65.
    constexpr float cosine_gain = 4;
    constexpr float cosine_bias = 2.6f;
    constexpr float min_weight = 0.06f;

    const TracedPixel& own = band.at(x, y);
    const Vec3f normal = normalized(own.normal);
    const Vec3f position = own.position / own.on_model;
    const float tolerance =
        plane_tolerance * pixel_angle * (max_component(absolute(position)) + near_depth);
    float sky_visibility = 0;
    float on_model = 0;
    float key_visibility = 0;
    float key_faced = 0;
    for_neighbors(x, y, pattern_side / 2, [&](const TracedPixel& other, int dx, int dy) {
      if (other.on_model == 0) return;
      float weight = (dx == pattern_side / 2 ? 0.5f : 1) * (dy == pattern_side / 2 ? 0.5f : 1);
      if (&other != &own) {
        const float off_plane = std::fabs(dot(other.position / other.on_model - position, normal));
        const float cosine = dot(normal, normalized(other.normal));
        // A pixel that straddles an edge resembles none of its neighbours, but still needs some of
        // them.
        weight *=
            maximum(ramp(2 - 2 * off_plane / tolerance) * ramp(cosine_gain * cosine - cosine_bias),
                    min_weight);
      }
      sky_visibility += weight * other.sky_visibility;
      on_model += weight * other.on_model;
      key_visibility += weight * other.key_visibility;
      key_faced += weight * other.key_faced;
    });
    return own.lighting.dimmed(sky_visibility / on_model,
                               key_faced > 0 ? key_visibility / key_faced : 0);
  }
};
TRILUME_KERNEL(ResolveBand);

}  // namespace trilume
