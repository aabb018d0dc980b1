#pragma once

// The watertight ray-triangle test (Woop, Benthin and Wald 2013, "Watertight Ray/Triangle
// Intersection"). The corners a, b and c are sheared into ray space, where the ray is the z axis.
// With the edge function E(p, q) = p.x q.y - p.y q.x, the scaled barycentric coordinates are
//
//     U = E(b, c),  V = E(c, a),  W = E(a, b).
//
// The ray hits unless two of them have opposite signs or all are zero, and then
//
//     t = (U a.z + V b.z + W c.z) / ((U + V + W) d),
//
// where d is the direction's major component. See also "spatial/ray/ray.h".

#include "core/cpu/features.h"
#include "spatial/ray/ray.h"
#include "spatial/scene_view.h"

#if TRILUME_HAS_AVX2_PATH
#include <immintrin.h>
#endif

namespace trilume {
namespace detail {

/// Returns twice the signed area of the origin, p and q in ray space. In float64 its sign is exact.
template <class Point>
TRILUME_INLINE auto edge_function(Point p, Point q) {
  return p.x * q.y - p.y * q.x;
}

/// Breaks ties by symbolic perturbation (Edelsbrunner and Muecke 1990, "Simulation of Simplicity"):
/// returns the sign of the edge function for a ray at (e, e^2), for a vanishing e > 0. The two
/// triangles at an edge get opposite signs, and the sign is zero only if the edge is a point.
TRILUME_INLINE int perturbed_sign(double area, Vec3f p, Vec3f q) {
  if (area != 0) return area > 0 ? 1 : -1;
  if (p.y != q.y) return p.y > q.y ? 1 : -1;
  return q.x > p.x ? 1 : q.x < p.x ? -1 : 0;
}

// These two project a triangle, and return whether the ray surely misses it. Rounding can turn a
// sign into zero but cannot flip it, so float32 settles nearly every miss.

TRILUME_INLINE bool misses_scalar(const PreparedRay& ray, const BvhTriangle& triangle,
                                  Corners<float>& projected) {
  projected = {ray.project(triangle.corners.a), ray.project(triangle.corners.b),
               ray.project(triangle.corners.c)};
  const float u = edge_function(projected.b, projected.c);
  const float v = edge_function(projected.c, projected.a);
  const float w = edge_function(projected.a, projected.b);
  return minimum(-minimum(u, minimum(v, w)), maximum(u, maximum(v, w))) > 0;
}

#if TRILUME_HAS_AVX2_PATH
TRILUME_AVX2 inline bool misses_avx2(const PreparedRay& ray, const BvhCorner* corners,
                                     Corners<float>& projected) {
  alignas(16) static constexpr std::int32_t turns[3][4] = {
      {1, 2, 0, 0}, {0, 2, 1, 1}, {0, 1, 2, 2}};
  const __m128i turn = _mm_load_si128(reinterpret_cast<const __m128i*>(turns[ray.major_axis]));
  const __m128 origin = _mm_permutevar_ps(_mm_loadu_ps(&ray.origin.x), turn);
  const auto relative = [&](int k) TRILUME_AVX2 {
    return _mm_permutevar_ps(_mm_load_ps(&corners[k].point.x), turn) - origin;
  };
  const __m128 a = relative(0);
  const __m128 b = relative(1);
  const __m128 c = relative(2);
  // From here on, the lanes hold corners a, b, c and c.
  const __m128 ab = _mm_unpacklo_ps(a, b);
  const __m128 z = _mm_shuffle_ps(_mm_unpackhi_ps(a, b), c, 0xA4);
  const __m128 x = _mm_fnmadd_ps(_mm_set1_ps(ray.shear.x), z, _mm_shuffle_ps(ab, c, 0x04));
  const __m128 y = _mm_fnmadd_ps(_mm_set1_ps(ray.shear.y), z, _mm_shuffle_ps(ab, c, 0x5E));
  const __m128 areas = x * _mm_permute_ps(y, 0x09) - y * _mm_permute_ps(x, 0x09);
  const int negative = _mm_movemask_ps(_mm_cmplt_ps(areas, _mm_setzero_ps()));
  const int positive = _mm_movemask_ps(_mm_cmpgt_ps(areas, _mm_setzero_ps()));
  if (negative * positive != 0) return true;
  projected = {{x[0], y[0], z[0]}, {x[1], y[1], z[1]}, {x[2], y[2], z[2]}};
  return false;
}
#endif

}  // namespace detail

/// Whether the ray's line crosses a triangle whose corners have been through `ray.project`, edges
/// included. If so, it sets all of the hit but its triangle, instance and item.
TRILUME_INLINE bool intersect_projected(const PreparedRay& ray, const Corners<float>& projected,
                                        TriangleHit& hit) {
  const Vec3d a = cast<double>(projected.a);
  const Vec3d b = cast<double>(projected.b);
  const Vec3d c = cast<double>(projected.c);
  const double u = detail::edge_function(b, c);
  const double v = detail::edge_function(c, a);
  const double w = detail::edge_function(a, b);
  const double sum = u + v + w;
  if (sum == 0 || minimum(u * sum, minimum(v * sum, w * sum)) < 0) return false;
  const double per_t = 1 / (sum * ray.major_component);
  const double per_weight = per_t * ray.major_component;
  // Adding zero turns -0 into 0.
  hit.t = static_cast<float>((u * a.z + v * b.z + w * c.z) * per_t) + 0.0f;
  hit.uv = {static_cast<float>(v * per_weight) + 0.0f, static_cast<float>(w * per_weight) + 0.0f};
  const float sense = std::copysign(1.0f, ray.major_component);
  hit.corner_ahead =
      minimum(projected.a.z * sense, minimum(projected.b.z * sense, projected.c.z * sense));
  hit.speed = std::fabs(ray.major_component);
  hit.origin = ray.origin;
  const int signs = detail::perturbed_sign(u, projected.b, projected.c) +
                    detail::perturbed_sign(v, projected.c, projected.a) +
                    detail::perturbed_sign(w, projected.a, projected.b);
  hit.crossing = (ray.keeps_handedness() ? signs : -signs) / 3;
  return true;
}

/// Does `intersect_projected` for an item of a BVH, which may be only a piece of a triangle. It
/// also sets the hit's `triangle`.
TRILUME_INLINE bool intersect_item(const PreparedRay& ray, const BvhTriangle& triangle,
                                   const Corners<float>& projected, TriangleHit& hit) {
  hit.triangle = triangle.index;
  return intersect_projected(ray, projected, hit) && triangle.piece.holds(hit.uv);
}

/// Runs the whole test on the item whose corners start at `corners`.
TRILUME_INLINE bool intersect_triangle(const PreparedRay& ray, const BvhCorner* corners,
                                       TriangleHit& hit) {
  Corners<float> projected;
#if TRILUME_HAS_AVX2_PATH
  if (cpu_has_avx2()) {
    return !detail::misses_avx2(ray, corners, projected) &&
           intersect_item(ray, BvhTriangle::at(corners), projected, hit);
  }
#endif
  const BvhTriangle triangle = BvhTriangle::at(corners);
  return !detail::misses_scalar(ray, triangle, projected) &&
         intersect_item(ray, triangle, projected, hit);
}

}  // namespace trilume
