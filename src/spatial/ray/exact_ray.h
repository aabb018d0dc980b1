#pragma once

// Rays in float64, and their conversion to the float32 rays that a BVH takes. The triangle test
// subtracts a ray's origin from each corner, which loses a mesh's detail when the origin is far
// away. So such a ray is first advanced along its own line, until it is near the mesh.

#include <cfloat>

#include "spatial/ray/ray.h"
#include "spatial/scene_view.h"

namespace trilume {

/// `origin + t * direction`, for t from `t_min` to `t_max`.
struct ExactRay {
  Vec3d origin;
  Vec3d direction;
  double t_min = 0;
  double t_max = INFINITY;
};

/// Returns the largest power of two up to `size`, or the least normal number if there is none.
TRILUME_INLINE double power_of_two_below(double size) {
  return maximum(bit_cast<double>(bit_cast<std::uint64_t>(size) & 0x7FFULL << 52), DBL_MIN);
}

// These two round a limit that is not negative to float32, toward the side that they name.

TRILUME_INLINE float rounded_up(double limit) {
  const auto nearest = static_cast<float>(limit);
  return nearest < limit ? bit_cast<float>(bit_cast<std::uint32_t>(nearest) + 1) : nearest;
}

TRILUME_INLINE float rounded_down(double limit) {
  const auto nearest = static_cast<float>(limit);
  return nearest > limit ? bit_cast<float>(bit_cast<std::uint32_t>(nearest) - 1) : nearest;
}

/// The change of parameter from a given ray to its `AdvancedRay`.
struct RayAdvance {
  /// How far the origin has moved, in units of the new direction.
  double advance;
  /// The new direction divided by the given one, which is a power of two.
  double scale;

  TRILUME_INLINE double given_t(double own) const { return (advance + own) * scale; }
  TRILUME_INLINE double own_t(double given) const { return given / scale - advance; }
};

/// A ray's line with another parameter, which suits float32 near a sphere. The direction is about
/// as long as the radius, and a ray that comes from outside starts two radii before the centre.
struct AdvancedRay : RayAdvance {
  Vec3d origin;
  Vec3d direction;

  TRILUME_INLINE AdvancedRay(const ExactRay& given, const ExactSphere& sphere)
      : RayAdvance{}, origin(given.origin) {
    const double given_size = power_of_two_below(max_component(absolute(given.direction)));
    const double size = power_of_two_below(sphere.radius);
    const Vec3d way = given.direction * (1 / given_size);
    const double per_squared_length = 1 / dot(way, way);
    const double margin = 2 * sphere.radius * std::sqrt(per_squared_length);
    // A fused step stays on the line, but a very long one ends far from where it should. Each
    // further step makes up for about 50 bits of that.
    constexpr int max_steps = 24;
    TRILUME_NO_UNROLL
    for (int k = 0; k < max_steps; ++k) {
      const double step = dot(sphere.center - origin, way) * per_squared_length - margin;
      if (k == 0 && !(step > 0)) break;
      origin = {std::fma(step, way.x, origin.x), std::fma(step, way.y, origin.y),
                std::fma(step, way.z, origin.z)};
      advance += step;
      if (!(std::fabs(step) > 0x1p40 * margin)) break;
    }
    direction = way * size;
    advance /= size;
    scale = size / given_size;
  }
};

}  // namespace trilume
