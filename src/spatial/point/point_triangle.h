#pragma once

// The closest point of a triangle, in float64.

#include "mesh/corners.h"

namespace trilume {

struct TrianglePoint {
  double squared_distance;
  /// The barycentric coordinates: the weights of the second and third corner.
  Vec2<double> weights;
};

namespace detail {

/// Returns the squared distance from the origin to the segment pq, and sets `along`, from 0 at `p`
/// to 1 at `q`. Swapping the ends gives the same bits, so two triangles tie at an edge or a vertex
/// that they share.
TRILUME_INLINE double squared_distance_to_segment(Vec3d p, Vec3d q, double& along) {
  const Vec3d edge = q - p;
  const double past_p = -dot(p, edge);
  const double before_q = dot(q, edge);
  if (past_p <= 0 || before_q <= 0) {
    along = past_p <= 0 ? 0 : 1;
    return past_p <= 0 ? dot(p, p) : dot(q, q);
  }
  const double per_squared_length = 1 / dot(edge, edge);
  const Vec3d moment = cross(p + q, edge) * 0.5;
  along = past_p * per_squared_length;
  return dot(moment, moment) * per_squared_length;
}

}  // namespace detail

TRILUME_INLINE TrianglePoint closest_on_triangle(Vec3d point, const Corners<double>& triangle) {
  const Vec3d ab = triangle.b - triangle.a;
  const Vec3d ac = triangle.c - triangle.a;
  const Vec3d normal = cross(ab, ac);
  const double squared_area = dot(normal, normal);
  Vec3d p = triangle.a - point;
  // u and v are the barycentric coordinates of the point's projection onto the plane, times
  // `squared_area`.
  const Vec3d turned = cross(normal, p);
  const double u = -dot(turned, ac);
  const double v = dot(turned, ab);
  // A triangle so thin that its normal is mostly rounding counts as its three edges.
  const bool has_face = squared_area > 1e-22 * dot(ab, ab) * dot(ac, ac);
  // Bit k is set when the projection lies beyond the edge from corner k.
  const std::uint32_t beyond =
      !has_face ? 7U : (v <= 0 ? 1U : 0U) | (u + v >= squared_area ? 2U : 0U) | (u <= 0 ? 4U : 0U);
  if (beyond == 0) {
    const double per_area = 1 / squared_area;
    const double height = dot(normal, p);
    return {height * height * per_area, {u * per_area, v * per_area}};
  }

  TrianglePoint best{INFINITY, {}};
  for (std::uint32_t edges = beyond; edges != 0; edges &= edges - 1) {
    const int k = lowest_bit(edges);
    p = (k == 0 ? triangle.a : k == 1 ? triangle.b : triangle.c) - point;
    const Vec3d q = (k == 0 ? triangle.b : k == 1 ? triangle.c : triangle.a) - point;
    double along = 0;
    const double squared = detail::squared_distance_to_segment(p, q, along);
    if (squared >= best.squared_distance) continue;
    best = {squared,
            {k == 0   ? along
             : k == 1 ? 1 - along
                      : 0,
             k == 0   ? 0
             : k == 1 ? along
                      : 1 - along}};
  }
  return best;
}

}  // namespace trilume
