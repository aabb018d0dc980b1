#pragma once

// Inputs for the tests of ray and point queries, and their answers by float64 brute force.

#include <algorithm>
#include <vector>

#include "trilume/spatial/raycast.h"

#include "support/shapes.h"

namespace trilume {

struct RayList {
  std::vector<Vec3f> origins;
  std::vector<Vec3f> directions;

  void add(Vec3f origin, Vec3f direction) {
    origins.push_back(origin);
    directions.push_back(direction);
  }
};

/// A `RayList` on a device.
struct DeviceRays {
  Buffer<Vec3f> origins;
  Buffer<Vec3f> directions;

  DeviceRays(Context& context, const RayList& list);
  /// Returns `options` with these rays filled in.
  Rays view(Rays options = {}) const;
};

struct HitList {
  std::vector<float> t;
  std::vector<std::int32_t> triangle;
  std::vector<std::int32_t> instance;
  std::vector<Vec2f> uv;

  static HitList of(Context& context, const Hits& hits);
  bool operator==(const HitList&) const = default;
};

HitList cast_rays(Context& context, const Scene& scene, const RayList& list,
                  const Rays& options = {});

std::vector<Vec3f> random_points(int count, float spread = 1.5f);
RayList random_rays(int count);
/// A square picture of the cube from -1 to 1, seen from a corner.
RayList picture_rays(int width, bool parallel);
/// Makes rays from two points near the origin to each vertex and the middle of each edge, which lie
/// at t = 1.
RayList rays_through_seams(const Shape& shape);
/// A closed rod along the diagonal of the cube from -1 to 1, of long thin triangles.
Shape diagonal_rod(int sides, float radius);
/// Makes instances of mesh 0 that are scaled unevenly and rotated. Every second one is mirrored.
std::vector<Instance> scattered_instances(int count);

Scene make_scene(Context& context, const Shape& shape,
                 const std::vector<Instance>& instances = {{}});

struct Crossing {
  double t = INFINITY;
  double u = 0;
  double v = 0;

  /// Returns the smallest barycentric coordinate, which is negative outside the triangle.
  double inset() const { return std::min({u, v, 1 - u - v}); }
};

/// The Möller-Trumbore ray-triangle test, which is not the one that the library uses.
Crossing cross_plane(const Shape& shape, const Matrix4& matrix, int triangle, Vec3f origin,
                     Vec3f direction);

struct Nearest {
  double distance = INFINITY;
  Vec3d point{};
};

/// Finds a triangle's closest point by the normal equations of its plane, and by clamping to its
/// edges.
Nearest nearest_on(const Shape& shape, const Matrix4& matrix, int triangle, Vec3d point);
Nearest brute_closest(const Shape& shape, const std::vector<Instance>& instances, Vec3d point);

/// Computes the winding number from the angles between the triangles' great circles (the spherical
/// excess). Mirrored instances keep their outside.
double brute_winding(const Shape& shape, const std::vector<Instance>& instances, Vec3d point);

}  // namespace trilume
