#pragma once

#include <cmath>
#include <cstdint>

#include "trilume/spatial/scene.h"

namespace trilume {

/// The default `t_min`: hits count from 0, except on the surface that the ray starts on, to within
/// rounding. It is a negative zero, so it compares equal to the explicit 0 that counts every hit.
inline constexpr float past_own_surface = -0.0f;

/// A batch of rays, `origin + t * direction`, in the coordinates of the scene's files.
template <class Real>
struct BasicRays {
  View<const Vec3<Real>> origins;
  /// Directions may have any length: t is in units of that length.
  View<const Vec3f> directions;
  /// Hits count from `t_min` to `t_max`, both included. `t_min` cannot be negative.
  float t_min = past_own_surface;
  float t_max = INFINITY;
  /// When the rays are the rows of a picture, its width. It only makes them faster.
  int image_width = 0;

  // Each of these is empty, or has one element for each ray.

  /// Each ray's own `t_min` and `t_max`, which are clamped to those of the batch. The ray passes
  /// its own surface only if both `t_min` are `past_own_surface`.
  View<const Vec2f> intervals;
  /// A triangle that the ray ignores, such as the one it starts on; -1 for none.
  View<const std::int32_t> skip_triangles;
  /// The instance of the ignored triangle. A scene of one instance does not need it.
  View<const std::int32_t> skip_instances;

  // A ray that starts far from what it hits needs a finer direction than float32 holds.

  /// Directions in float64, in place of `directions`, which must then be empty.
  View<const Vec3d> directions64;
  /// What rounding to float32 has taken from each of `directions`, as a `RayBundle` has it.
  View<const Vec3f> direction_residuals;
};

using Rays = BasicRays<float>;
/// Rays with float64 origins are for scenes that need float64, and for rays from far away.
using Rays64 = BasicRays<double>;

/// Where `raycast` writes, one element for each ray. An array that is not wanted may be empty.
struct HitsView {
  /// The ray parameter of the hit, rounded to float32; infinity for a miss. However coarse it is
  /// for a ray from far away, `triangle` and `uv` have their full precision.
  View<float> t;
  /// The triangle within its mesh, and the instance; -1 for a miss.
  View<std::int32_t> triangle;
  View<std::int32_t> instance;
  /// The hit's barycentric coordinates, which are the weights of the triangle's second and third
  /// vertex; zero for a miss.
  View<Vec2f> uv;
};

/// Owns the arrays of a `HitsView`.
struct Hits {
  Buffer<float> t;
  Buffer<std::int32_t> triangle;
  Buffer<std::int32_t> instance;
  Buffer<Vec2f> uv;

  HitsView view() { return {t, triangle, instance, uv}; }
};

/// Finds each ray's closest hit. Both faces of a triangle count, no ray slips between triangles
/// that share an edge or a vertex, and at equal t the lowest instance and then the lowest triangle
/// wins. A ray that is not finite or has no direction misses. Both devices give the same bits.
Hits raycast(Context& context, const Scene& scene, const Rays& rays);
Hits raycast(Context& context, const Scene& scene, const Rays64& rays);

/// These overloads write into the caller's arrays. They allocate nothing and wait for nothing.
void raycast(Context& context, const Scene& scene, const Rays& rays, const HitsView& hits);
void raycast(Context& context, const Scene& scene, const Rays64& rays, const HitsView& hits);

/// The occlusion query: returns 1 for each ray that hits anything, and 0 for the others. It is
/// faster than `raycast`.
Buffer<std::uint8_t> raycast_any(Context& context, const Scene& scene, const Rays& rays);
Buffer<std::uint8_t> raycast_any(Context& context, const Scene& scene, const Rays64& rays);
void raycast_any(Context& context, const Scene& scene, const Rays& rays, View<std::uint8_t> hit);
void raycast_any(Context& context, const Scene& scene, const Rays64& rays, View<std::uint8_t> hit);

/// Counts how often each ray crosses the surface. A ray through an edge or a vertex counts as one
/// that passes just beside it: once where it goes through the surface, and twice or not at all
/// where it only touches it.
Buffer<std::int32_t> raycast_count(Context& context, const Scene& scene, const Rays& rays);
Buffer<std::int32_t> raycast_count(Context& context, const Scene& scene, const Rays64& rays);
void raycast_count(Context& context, const Scene& scene, const Rays& rays,
                   View<std::int32_t> crossings);
void raycast_count(Context& context, const Scene& scene, const Rays64& rays,
                   View<std::int32_t> crossings);

struct AllHits {
  /// Ray i has the hits from `offsets[i]` up to `offsets[i + 1]`.
  Buffer<Index> offsets;
  Hits hits;
};

/// Lists the crossings that `raycast_count` counts, ordered by t, instance and triangle. Throws
/// ArgumentError when there are 2^31 - 1 or more.
AllHits raycast_all(Context& context, const Scene& scene, const Rays& rays);
AllHits raycast_all(Context& context, const Scene& scene, const Rays64& rays);

}  // namespace trilume
