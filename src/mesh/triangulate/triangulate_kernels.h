#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "mesh/triangulate/triangulate.h"

namespace trilume {

/// The index at corner `k` of a polygon that is stored as a fan.
TRILUME_INLINE std::int32_t fan_corner(Span<Vec3i> triangles, Polygon polygon, std::uint32_t k) {
  if (k < 2) return triangles[polygon.first_triangle][static_cast<int>(k)];
  return triangles[polygon.first_triangle + k - 2].z;
}

/// The three index arrays of a mesh, which must change together. The last two may be empty.
struct TriangleArrays {
  static constexpr int count = 3;
  Span<Vec3i> arrays[count];
};

/// Triangulates each polygon that a fan from one of its corners covers, as is so for all of up to
/// five corners, and lists the others.
struct ChooseFans {
  static constexpr Index grain = 1024;
  /// Polygons with more corners than the first limit try only the fan that they have. Past the
  /// second limit, they do not even try that.
  static constexpr std::uint32_t max_corners_to_turn = 12;
  static constexpr std::uint32_t max_corners_to_check = 1024;

  Span<const Vec3f> positions;
  TriangleArrays mesh;
  Span<const Polygon> polygons;
  Span<Polygon> unsettled;
  Span<std::uint32_t> unsettled_count;

  TRILUME_HD void operator()(Index i) const {
    const Polygon polygon = polygons[i];
    if (polygon.corners > max_corners_to_check || !settle(polygon)) {
      unsettled[atomic_add(unsettled_count[0], 1)] = polygon;
    }
  }

  TRILUME_HD bool settle(Polygon polygon) const {
    Vec3d normal{};
    for (std::uint32_t k = 1; k + 1 < polygon.corners; ++k) normal += fan_area(polygon, 0, k);
    if (normal == Vec3d{}) return true;  // there is nothing to cover
    const std::uint32_t apexes = polygon.corners <= max_corners_to_turn ? polygon.corners : 1;
    for (std::uint32_t apex = 0; apex < apexes; ++apex) {
      if (min_facing(polygon, apex, normal) <= 0) continue;
      if (apex != 0) turn_fan(polygon, apex);
      return true;
    }
    // A quad that repeats a corner must have one triangle with no area.
    return polygon.corners == 4 && min_facing(polygon, 0, normal) == 0;
  }

  /// Returns the smallest dot product of a fan triangle's area vector with `normal`. A fan covers
  /// its polygon when none of its triangles faces backward.
  TRILUME_HD double min_facing(Polygon polygon, std::uint32_t apex, Vec3d normal) const {
    double least = INFINITY;
    for (std::uint32_t k = 1; k + 1 < polygon.corners; ++k) {
      least = minimum(least, dot(fan_area(polygon, apex, k), normal));
    }
    return least;
  }

  TRILUME_HD Vec3d fan_area(Polygon polygon, std::uint32_t apex, std::uint32_t k) const {
    const auto point = [&](std::uint32_t corner) {
      if (corner >= polygon.corners) corner -= polygon.corners;
      return cast<double>(positions[fan_corner(mesh.arrays[0], polygon, corner)]);
    };
    const Vec3d center = point(apex);
    return cross(point(apex + k) - center, point(apex + k + 1) - center);
  }

  TRILUME_HD void turn_fan(Polygon polygon, std::uint32_t apex) const {
    for (const Span<Vec3i> triangles : mesh.arrays) {
      if (triangles.empty()) continue;
      std::int32_t turned[max_corners_to_turn] = {};
      for (std::uint32_t k = 0; k < polygon.corners; ++k) {
        turned[k] = fan_corner(triangles, polygon, (apex + k) % polygon.corners);
      }
      for (std::uint32_t k = 0; k + 2 < polygon.corners; ++k) {
        triangles[polygon.first_triangle + k] = {turned[0], turned[k + 1], turned[k + 2]};
      }
    }
  }
};
TRILUME_KERNEL(ChooseFans);

struct PolygonCorner {
  Polygon polygon;
  std::uint32_t corner;
};

struct GatherPolygonCorners {
  Span<const Vec3f> positions;
  TriangleArrays mesh;
  Span<const PolygonCorner> corners;
  Span<Vec3f> points;
  /// Each corner's entry in the three arrays.
  Span<Vec3i> indices;

  TRILUME_HD void operator()(Index i) const {
    Vec3i entries{};
    for (int a = 0; a < TriangleArrays::count; ++a) {
      if (mesh.arrays[a].empty()) continue;
      entries.set(a, fan_corner(mesh.arrays[a], corners[i].polygon, corners[i].corner));
    }
    indices[i] = entries;
    points[i] = positions[entries.x];
  }
};
TRILUME_KERNEL(GatherPolygonCorners);

/// Writes the host's triangles over the fans. The thread for a polygon's corner k writes its
/// triangle k, and those for its last two corners write none.
struct ReplaceFans {
  Span<const PolygonCorner> corners;
  Span<const Vec3i> indices;
  /// The new triangles, as corner numbers within their polygon.
  Span<const Vec3i> replacements;
  TriangleArrays mesh;

  TRILUME_HD void operator()(Index i) const {
    const auto [polygon, k] = corners[i];
    if (k + 2 >= polygon.corners) return;
    const Index first = i - k;
    const Vec3i local = replacements[i];
    for (int a = 0; a < TriangleArrays::count; ++a) {
      if (mesh.arrays[a].empty()) continue;
      mesh.arrays[a][polygon.first_triangle + k] = {
          indices[first + local.x][a], indices[first + local.y][a], indices[first + local.z][a]};
    }
  }
};
TRILUME_KERNEL(ReplaceFans);

}  // namespace trilume
