#pragma once

// Marching cubes on a sparse grid (Lorensen and Cline 1987, "Marching Cubes: A High Resolution 3D
// Surface Construction Algorithm"). It needs only the sign of a scalar field at each node, so a
// caller
//
//   1. makes a `SparseGrid` of the blocks that its solid may reach,
//   2. samples its field there, in a kernel of its own, and calls `march_cubes`,
//   3. puts each vertex where the field crosses its isovalue along the vertex's edge.

#include <array>
#include <cstdint>
#include <string_view>

#include "core/math/bits.h"
#include "volume/sparse_grid.h"

namespace trilume {

/// The edge of the grid on which a vertex lies.
struct VertexEdge {
  std::uint32_t block;
  /// The bit, in that block, of the node at the edge's lower end.
  std::uint8_t node;
  std::uint8_t axis;
  /// Whether the lower end is the one that is inside.
  bool starts_inside;
};

/// The connectivity of an isosurface. It is closed and manifold, and its triangles face outward.
struct Isosurface {
  static constexpr int neighbours_per_vertex = 4;

  /// The edge of each vertex.
  Buffer<VertexEdge> vertex_edges;
  /// For each vertex, the next one round its polygon in each of the four cubes that share its edge.
  Buffer<std::int32_t> neighbours;
  Buffer<Vec3i> triangles;
};

/// `signs` has a byte for each octant of each block, so that one thread can write each. Bit c of
/// byte 8 b + o is set if the node at 2 `corner_offset(o)` + `corner_offset(c)` in block b is
/// inside. Nodes that the grid lacks or does not enclose count as outside, which closes the surface
/// there. Throws ArgumentError, in the name of `function`, if there are too many triangles for a
/// mesh.
Isosurface march_cubes(Context& context, const SparseGrid& grid, View<const std::uint8_t> signs,
                       std::string_view function);

// The case table of marching cubes: how the surface cuts a cube, for each choice of the corners
// that are inside. Corner c lies at (c & 1, c >> 1 & 1, c >> 2). Edge e runs along axis e / 4, and
// the two bits of e % 4 say where it lies on the next two axes.

struct CubeCase {
  static constexpr std::uint8_t uncut = 0xFF;

  /// For each edge, this is the next edge round its polygon, counter-clockwise as seen from outside
  /// the solid, or `uncut`.
  std::uint8_t next_edges[12];
  std::uint8_t triangle_count;
  std::uint8_t triangle_edges[5][3];
};

/// Returns the corner at an edge's lower end.
TRILUME_INLINE int start_of_edge(int edge) {
  const int axis = edge / 4;
  return (edge & 1) << (axis + 1) % 3 | (edge >> 1 & 1) << (axis + 2) % 3;
}

/// Bit c of the index says whether corner c is inside. Two cubes that share a face cut it alike.
const std::array<CubeCase, 256>& cube_cases();

}  // namespace trilume
