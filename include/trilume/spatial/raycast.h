#pragma once

#include <cmath>
#include <cstdint>

#include "trilume/spatial/scene.h"

namespace trilume {

/// A batch of rays, `origin + t * direction`, in the coordinates of the scene's files.
template <class Real>
struct BasicRays {
  View<const Vec3<Real>> origins;
  /// Of any length: t is in units of the direction.
  View<const Vec3f> directions;
  /// Hits count from `t_min` to `t_max`, both included. `t_min` cannot be negative.
  float t_min = 0;
  float t_max = INFINITY;
  /// When the rays are the rows of a picture, its width. It only makes them faster.
  int image_width = 0;
};

using Rays = BasicRays<float>;
/// For scenes whose origin is not zero.
using Rays64 = BasicRays<double>;

/// Where `raycast` writes, one element for each ray. An array that is not wanted may be empty.
struct HitsView {
  /// Infinity for a miss.
  View<float> t;
  /// The triangle within its mesh, and the instance; -1 for a miss.
  View<std::int32_t> triangle;
  View<std::int32_t> instance;
  /// The weights of the triangle's second and third vertex; zero for a miss.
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

/// The same, into the caller's arrays. It allocates nothing and waits for nothing.
void raycast(Context& context, const Scene& scene, const Rays& rays, const HitsView& hits);
void raycast(Context& context, const Scene& scene, const Rays64& rays, const HitsView& hits);

}  // namespace trilume
