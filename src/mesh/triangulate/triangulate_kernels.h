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

/// Settles each polygon that a fan from one of its corners covers, as is so for all of up to five
/// corners, and lists the others.
struct ChooseFans {
  static constexpr Index grain = 1024;
  /// Larger polygons try only the fan that they have; past the second limit, not even that.
  static constexpr std::uint32_t most_corners_to_turn = 12;
  static constexpr std::uint32_t most_corners_to_check = 1024;

  Span<const Vec3f> positions;
  TriangleArrays mesh;
  Span<const Polygon> polygons;
  Span<Polygon> unsettled;
  Span<std::uint32_t> unsettled_count;

  TRILUME_HD void operator()(Index i) const {
    const Polygon polygon = polygons[i];
    if (polygon.corners > most_corners_to_check || !settle(polygon)) {
      unsettled[atomic_add(unsettled_count[0], 1)] = polygon;
    }
  }

  TRILUME_HD bool settle(Polygon polygon) const {
    Vec3d normal{};
    for (std::uint32_t k = 1; k + 1 < polygon.corners; ++k) normal += fan_area(polygon, 0, k);
    if (normal == Vec3d{}) return true;  // there is nothing to cover
    const std::uint32_t hubs = polygon.corners <= most_corners_to_turn ? polygon.corners : 1;
    for (std::uint32_t hub = 0; hub < hubs; ++hub) {
      if (least_facing(polygon, hub, normal) <= 0) continue;
      if (hub != 0) turn_fan(polygon, hub);
      return true;
    }
    // A quad that repeats a corner must have one triangle with no area.
    return polygon.corners == 4 && least_facing(polygon, 0, normal) == 0;
  }

  /// A fan covers its polygon when none of its triangles faces backward.
  TRILUME_HD double least_facing(Polygon polygon, std::uint32_t hub, Vec3d normal) const {
    double least = INFINITY;
    for (std::uint32_t k = 1; k + 1 < polygon.corners; ++k) {
      least = minimum(least, dot(fan_area(polygon, hub, k), normal));
    }
    return least;
  }

  TRILUME_HD Vec3d fan_area(Polygon polygon, std::uint32_t hub, std::uint32_t k) const {
    const auto point = [&](std::uint32_t corner) {
      if (corner >= polygon.corners) corner -= polygon.corners;
      return cast<double>(positions[fan_corner(mesh.arrays[0], polygon, corner)]);
    };
    const Vec3d center = point(hub);
    return cross(point(hub + k) - center, point(hub + k + 1) - center);
  }

  TRILUME_HD void turn_fan(Polygon polygon, std::uint32_t hub) const {
    for (const Span<Vec3i> triangles : mesh.arrays) {
      if (triangles.empty()) continue;
      std::int32_t turned[most_corners_to_turn] = {};
      for (std::uint32_t k = 0; k < polygon.corners; ++k) {
        turned[k] = fan_corner(triangles, polygon, (hub + k) % polygon.corners);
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

/// A polygon's corner k stands for its triangle k, and its last two corners for none.
struct ReplaceFans {
  Span<const PolygonCorner> corners;
  Span<const Vec3i> indices;
  /// As corner numbers within the polygon.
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
