#pragma once

// The third step of the `shells` rule: finding which shells lie wholly within which.

#include <vector>

#include "spatial/sign/winding_forest.h"

namespace trilume {

/// A mesh and its shells, as kernels see them.
struct ShellGeometry {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  MeshView bvh;
  TrianglePlaces places;
  ForestView forest;
};

/// Returns each shell's host, which is the smallest shell that it lies wholly within, or
/// `no_shell`. It may touch its host. A shell that faces outward can be a cavity only in one that
/// faces inward, so no other host is sought for it. A flat shell takes no part.
std::vector<std::int32_t> find_hosts(Context& context, const ShellGeometry& geometry,
                                     const std::vector<Shell>& shells,
                                     const std::vector<std::int32_t>& trees);

}  // namespace trilume
