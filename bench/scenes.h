#pragma once

// The ray workloads, computed in float64 and rounded once.

#include <memory>
#include <vector>

#include "trilume/core/box.h"
#include "trilume/spatial/scene.h"

namespace trilume::bench {

struct HostMesh {
  std::vector<Vec3f> positions;
  std::vector<Vec3i> triangles;

  std::shared_ptr<const Mesh> on(Context& context) const;
  Box3d bounds() const;
};

struct HostRays {
  std::vector<Vec3f> origins;
  std::vector<Vec3f> directions;
  /// The width of the picture, if these are camera rays.
  int width = 0;
};

/// "torus" has 2688 rings, which gives 7,225,344 triangles.
HostMesh bumpy_torus(int rings);
/// Thin triangles that all run along the cube's long diagonal.
HostMesh diagonal_slivers(int count);
/// Places copies of mesh 0 evenly over a sphere.
std::vector<Instance> sphere_of_instances(int count, double radius, double scale);

/// A square picture from (0, -2.4, 1.6) toward zero, 50 degrees across.
HostRays camera_rays(int width);
/// Makes rays that start anywhere in a box, and go in any direction.
HostRays incoherent_rays(const Box3d& box, Index count);
/// Makes rays that test watertightness. They run from the middle of the torus's tube to each vertex
/// and to the middle of each cell's diagonal, which lie at t = 1.
HostRays leak_rays(const HostMesh& torus, int rings);

}  // namespace trilume::bench
