#include "workloads.h"

namespace trilume::bench {

Workload torus_workload() {
  constexpr int rings = 2688;
  constexpr int width = 4096;
  Workload work{.name = "\"torus\"", .mesh = bumpy_torus(rings), .camera = camera_rays(width)};
  work.incoherent = incoherent_rays(work.mesh.bounds(), Index{width} * width);
  work.leaks = leak_rays(work.mesh, rings);
  return work;
}

std::vector<Workload> uneven_workloads() {
  Workload floor{.name = "A torus of 1 M triangles on a floor 2,000 times as wide",
                 .mesh = bumpy_torus(1024),
                 .camera = camera_rays(2048)};
  const Box3d box = floor.mesh.bounds();
  floor.incoherent = incoherent_rays(box, 1 << 22);
  const int first = static_cast<int>(floor.mesh.positions.size());
  for (const Vec2f corner : {Vec2f{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
    floor.mesh.positions.push_back({2800 * corner.x, 2800 * corner.y, -0.4f});
  }
  floor.mesh.triangles.push_back({first, first + 1, first + 2});
  floor.mesh.triangles.push_back({first, first + 2, first + 3});

  const Workload detector{.name = "10,000 instances of 1,024 triangles, on a sphere",
                          .mesh = bumpy_torus(32),
                          .instances = sphere_of_instances(10000, 1.2, 0.012),
                          .camera = floor.camera,
                          .incoherent = floor.incoherent};
  const Workload slivers{.name = "10,000 long diagonal slivers",
                         .mesh = diagonal_slivers(10000),
                         .camera = camera_rays(512),
                         .incoherent = incoherent_rays(box, 1 << 18)};
  return {floor, detector, slivers};
}

}  // namespace trilume::bench
