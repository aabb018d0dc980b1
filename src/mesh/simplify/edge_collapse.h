#pragma once

// Simplification by quadric error (Garland and Heckbert 1997), through meshoptimizer, on the host.

#include <cstdint>
#include <span>
#include <vector>

#include "trilume/core/matrix.h"
#include "trilume/mesh/mesh.h"

namespace trilume {

/// A valid mesh, where errors are measured, and how often its triangles count.
struct WeighedMesh {
  const Mesh* mesh = nullptr;
  Matrix4 transform;
  Index copies = 1;
};

/// A triangle that remains, in terms of the mesh's own.
struct KeptTriangle {
  /// The triangle whose part, colour and attributes it has.
  std::uint32_t face;
  /// Each is 3 t + k, for corner k of triangle t.
  Vec3<std::uint32_t> corners;
  /// The corners whose texture coordinates it has, which are others where it crosses a seam.
  Vec3<std::uint32_t> uv_corners;
};

/// Simplifies meshes together, until they count at most so many triangles. Returns what remains of
/// each, in the order of the faces.
std::vector<std::vector<KeptTriangle>> collapse_edges(Context& context,
                                                      std::span<const WeighedMesh> meshes,
                                                      Index most_triangles);

/// Gives a mesh these triangles, and drops the rows that nothing uses any more. Returns the former
/// index of each position. Normals that were as many as the positions stay so.
Buffer<std::uint32_t> keep_triangles(Context& context, Mesh& mesh,
                                     const std::vector<KeptTriangle>& kept);

}  // namespace trilume
