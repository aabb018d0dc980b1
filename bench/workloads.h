#pragma once

// The scenes that the ray and point benchmarks share.

#include <string>

#include "scenes.h"

namespace trilume::bench {

struct Workload {
  std::string name;
  HostMesh mesh;
  std::vector<Instance> instances{{}};
  HostRays camera;
  /// These rays' origins also serve as query points.
  HostRays incoherent;
  HostRays leaks;
};

Workload torus_workload();
/// A small dense model on a huge floor, a detector's sensors, and a bundle of slivers.
std::vector<Workload> uneven_workloads();

}  // namespace trilume::bench
