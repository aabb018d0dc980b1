#pragma once

// The watertight test of a ray against a triangle; see "spatial/ray.h".

#include "mesh/corners.h"
#include "spatial/ray.h"

namespace trilume {
namespace detail {

/// Twice the signed area that an edge spans, as the ray sees it. In float64 its sign is exact.
template <class Point>
TRILUME_INLINE auto edge_area(Point p, Point q) {
  return p.x * q.y - p.y * q.x;
}

/// The sign that an edge's area has for a ray at (e, e^2), for a vanishing e > 0. The two
/// triangles at an edge get opposite signs, and no area is zero unless the edge is a point.
TRILUME_INLINE int nudged_sign(double area, Vec3f p, Vec3f q) {
  if (area != 0) return area > 0 ? 1 : -1;
  if (p.y != q.y) return p.y > q.y ? 1 : -1;
  return q.x > p.x ? 1 : q.x < p.x ? -1 : 0;
}

}  // namespace detail

/// Whether the ray's line crosses a triangle whose corners have been through `ray.project`, edges
/// included. If so, it sets the hit's `t`, `uv` and `crossing`.
TRILUME_INLINE bool cross_projected(const PreparedRay& ray, const Corners<float>& seen, Hit& hit) {
  const Vec3d a = cast<double>(seen.a);
  const Vec3d b = cast<double>(seen.b);
  const Vec3d c = cast<double>(seen.c);
  const double u = detail::edge_area(b, c);
  const double v = detail::edge_area(c, a);
  const double w = detail::edge_area(a, b);
  const double sum = u + v + w;
  if (sum == 0 || ((u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0))) return false;
  const double per_t = 1 / (sum * ray.major_component);
  const double per_weight = per_t * ray.major_component;
  // Adding zero turns -0 into 0.
  hit.t = static_cast<float>((u * a.z + v * b.z + w * c.z) * per_t) + 0.0f;
  hit.uv = {static_cast<float>(v * per_weight) + 0.0f, static_cast<float>(w * per_weight) + 0.0f};
  const int signs = detail::nudged_sign(u, seen.b, seen.c) +
                    detail::nudged_sign(v, seen.c, seen.a) + detail::nudged_sign(w, seen.a, seen.b);
  hit.crossing = (ray.keeps_handedness() ? signs : -signs) / 3;
  return true;
}

TRILUME_INLINE bool cross_triangle(const PreparedRay& ray, const Corners<float>& corners,
                                   Hit& hit) {
  const Corners<float> seen{ray.project(corners.a), ray.project(corners.b), ray.project(corners.c)};
  // Rounding can turn a sign into zero but cannot flip it, so float32 settles nearly every miss.
  const float u = detail::edge_area(seen.b, seen.c);
  const float v = detail::edge_area(seen.c, seen.a);
  const float w = detail::edge_area(seen.a, seen.b);
  const bool misses = minimum(-minimum(u, minimum(v, w)), maximum(u, maximum(v, w))) > 0;
  return !misses && cross_projected(ray, seen, hit);
}

}  // namespace trilume
