#pragma once

// The colour picture takes two passes over a band of rows. The first traces rays, and keeps each
// pixel's lighting apart from how much of it is blocked. The second pools the blocking among pixels
// on one surface, which removes its noise and leaves colours and edges sharp.

#include "render/integrator/studio.h"

namespace trilume {

/// Sums over a pixel's samples, each surface weighed by how much of it shows.
struct alignas(16) TracedPixel {
  Lighting lighting;
  Vec3f normal;
  /// From the eye.
  Vec3f position;
  float on_model;
  float sky_visibility;
  /// Samples that face the key light, and those of them that see it.
  float key_faced;
  float key_visibility;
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

}  // namespace trilume
