#pragma once

// The colour picture takes two passes over a band of rows. The first traces rays, and keeps each
// pixel's unshadowed lighting apart from its ambient occlusion and light visibility. The second
// denoises those two among the pixels of one surface, which leaves colours and edges sharp.

#include "render/integrator/studio.h"

namespace trilume {

/// A pixel of the G-buffer between the passes. Each member is a sum over the pixel's samples, with
/// each surface weighted by how much of it shows.
struct alignas(16) TracedPixel {
  Lighting lighting;
  Vec3f normal;
  /// The position relative to the eye, or to the middle of the near plane.
  Vec3f position;
  /// The weight of the samples that hit the scene.
  float on_model;
  /// The ambient occlusion term, which is 1 for a sample whose ray reaches the sky.
  float sky_visibility;
  /// The weight of the samples that face the key light, and of those among them that see it.
  float key_faced;
  float key_visibility;
  /// The weight of the samples that land on the floor, and how much they are darkened there.
  float on_floor;
  float floor_shadow;
};

/// The traced pixels of `rows` rows of the picture, starting at row `top`.
struct Band {
  std::uint32_t width;
  std::uint32_t top;
  std::uint32_t rows;
  Span<TracedPixel> pixels;

  TRILUME_INLINE TracedPixel& at(std::uint32_t x, std::uint32_t y) const {
    return pixels[Index{y - top} * width + x];
  }
};

}  // namespace trilume
