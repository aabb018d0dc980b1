#pragma once

// Triangulates on the host the polygons that no fan covers.
//
// Both methods write the n - 2 triangles of a polygon of n points, as corner numbers and with its
// winding. They cover any polygon that does not cross itself; it may touch itself, as one with a
// slit to a hole does. A polygon that is not flat is seen along its mean normal.

#include <span>
#include <vector>

#include "trilume/core/vec.h"

#include "core/math/vec2.h"

namespace trilume {

/// The most host memory that either method needs for each corner of a polygon.
constexpr std::size_t triangulation_bytes_per_corner = 192;

/// Ear clipping gives well-shaped triangles, but can take quadratic time.
void clip_ears(std::span<const Vec3f> points, std::span<Vec3i> triangles);

constexpr std::uint32_t max_corners_for_ears = 1024;

/// The monotone sweep takes O(n log n) time for any polygon.
void sweep_polygon(std::span<const Vec3f> points, std::span<Vec3i> triangles);

namespace flat {

using Point = Vec2<double>;

/// The orientation predicate: twice the signed area of abc, which is positive when `c` lies to the
/// left of the line from `a` to `b`.
inline double orient2d(Point a, Point b, Point c) { return cross(b - a, c - a); }

/// Whether `b` repeats a neighbour, or is the tip of a spike with no width.
inline bool doubles_back(Point a, Point b, Point c) {
  return orient2d(a, b, c) == 0 && dot(b - a, c - b) <= 0;
}

/// Projects a polygon along the largest component of its normal, mirrored if need be so that it
/// runs counter-clockwise.
inline std::vector<Point> flatten(std::span<const Vec3f> points) {
  const Vec3d first = cast<double>(points[0]);
  Vec3d normal{};
  for (std::size_t k = 1; k + 1 < points.size(); ++k) {
    normal += cross(cast<double>(points[k]) - first, cast<double>(points[k + 1]) - first);
  }
  const Vec3d size = absolute(normal);
  const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
  const double mirror = normal[axis] < 0 ? -1 : 1;
  std::vector<Point> result;
  result.reserve(points.size());
  for (const Vec3f p : points) result.push_back({mirror * p[(axis + 1) % 3], p[(axis + 2) % 3]});
  return result;
}

}  // namespace flat
}  // namespace trilume
