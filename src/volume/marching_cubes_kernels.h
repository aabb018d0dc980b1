#pragma once

#include "core/parallel/kernel.h"
#include "volume/marching_cubes.h"

namespace trilume {

/// Turns the signs of a block's eight octants into one mask of the nodes that are inside.
struct PackBlockSigns {
  Span<const std::uint8_t> octants;
  Span<const std::uint64_t> enclosed;
  Span<std::uint64_t> inside;

  TRILUME_HD void operator()(Index block) const {
    std::uint64_t mask = 0;
    for (int octant = 0; octant < 8; ++octant) {
      const std::uint64_t signs = octants[8 * block + octant];
      const std::uint64_t spread =
          (signs & 0x03) | (signs & 0x0C) << 2 | (signs & 0x30) << 12 | (signs & 0xC0) << 14;
      mask |= spread << bit_of_node(corner_offset(octant) * 2);
    }
    inside[block] = mask & enclosed[block];
  }
};

TRILUME_INLINE int count_nodes(std::uint64_t mask) {
  return count_bits(static_cast<std::uint32_t>(mask)) +
         count_bits(static_cast<std::uint32_t>(mask >> 32));
}

/// The signs at the corners of a block's 64 cubes. Bit i of `corners[c]` says whether corner c of
/// cube i is inside.
struct BlockCubes {
  std::uint64_t corners[8];

  TRILUME_INLINE BlockCubes(Span<const std::uint32_t> above, Span<const std::uint64_t> inside,
                            Index block) {
    TRILUME_UNROLL
    for (int k = 0; k < 8; ++k)
      corners[k] = above[8 * block + k] == no_block ? 0 : inside[above[8 * block + k]];
    shift_along(0, 0x7777777777777777ULL);
    shift_along(1, 0x0FFF0FFF0FFF0FFFULL);
    shift_along(2, 0x0000FFFFFFFFFFFFULL);
  }

  /// Returns the mask of the cubes that the surface cuts.
  TRILUME_INLINE std::uint64_t cut() const {
    std::uint64_t mask = 0;
    TRILUME_UNROLL
    for (int k = 1; k < 8; ++k) mask |= corners[0] ^ corners[k];
    return mask;
  }

  /// Returns a cube's index in `cube_cases()`.
  TRILUME_INLINE int case_of(int cube) const {
    int index = 0;
    TRILUME_UNROLL
    for (int k = 0; k < 8; ++k) index |= static_cast<int>(corners[k] >> cube & 1) << k;
    return index;
  }

 private:
  /// Moves the upper corners one node along an axis. `stays` has all but the last layer of nodes.
  TRILUME_INLINE void shift_along(int axis, std::uint64_t stays) {
    const int stride = 1 << 2 * axis;
    TRILUME_UNROLL
    for (int k = 0; k < 8; ++k) {
      if ((k >> axis & 1) == 0) continue;
      corners[k] = (corners[k ^ 1 << axis] >> stride & stays) | (corners[k] << 3 * stride & ~stays);
    }
  }
};

/// For each axis, the mask of a block's edges that hold a vertex. Vertices are in this order.
using CutEdges = Vec3<std::uint64_t>;

/// Counts each block's vertices and triangles, so that a scan can give them their places.
struct CountCuts {
  static constexpr Index grain = 512;

  Span<const CubeCase> cases;
  Span<const std::uint32_t> above;
  Span<const std::uint64_t> inside;
  Span<CutEdges> cut_edges;
  Span<std::uint32_t> vertex_counts;
  Span<std::uint32_t> triangle_counts;

  TRILUME_HD void operator()(Index block) const {
    const BlockCubes cubes(above, inside, block);
    const CutEdges edges{cubes.corners[0] ^ cubes.corners[1], cubes.corners[0] ^ cubes.corners[2],
                         cubes.corners[0] ^ cubes.corners[4]};
    cut_edges[block] = edges;
    vertex_counts[block] = count_nodes(edges.x) + count_nodes(edges.y) + count_nodes(edges.z);
    const std::uint64_t cut = cubes.cut();
    std::uint32_t triangles = 0;
    for (int cube = 0; cube < 64 && cut >> cube != 0; ++cube) {
      if ((cut >> cube & 1) != 0) triangles += cases[cubes.case_of(cube)].triangle_count;
    }
    triangle_counts[block] = triangles;
  }
};

/// Writes each block's part of an `Isosurface`.
struct ConnectCuts {
  static constexpr Index grain = 256;

  Span<const CubeCase> cases;
  Span<const std::uint32_t> above;
  Span<const std::uint64_t> inside;
  Span<const CutEdges> cut_edges;
  Span<const std::uint32_t> first_vertices;
  Span<const std::uint32_t> first_triangles;
  Span<VertexEdge> vertex_edges;
  Span<std::int32_t> neighbours;
  Span<Vec3i> triangles;

  TRILUME_HD void operator()(Index block) const {
    const BlockCubes cubes(above, inside, block);
    const std::uint64_t cut_cubes = cubes.cut();
    Index triangle = first_triangles[block];
    for (int cube = 0; cube < 64 && cut_cubes >> cube != 0; ++cube) {
      if ((cut_cubes >> cube & 1) == 0) continue;
      const int index = cubes.case_of(cube);
      const CubeCase& cut = cases[index];
      std::int32_t vertices[12] = {};
      for (int edge = 0; edge < 12; ++edge) {
        if (cut.next_edges[edge] != CubeCase::uncut) vertices[edge] = vertex_on(block, cube, edge);
      }
      for (int edge = 0; edge < 12; ++edge) {
        if (cut.next_edges[edge] == CubeCase::uncut) continue;
        neighbours[Index{vertices[edge]} * Isosurface::neighbours_per_vertex + edge % 4] =
            vertices[cut.next_edges[edge]];
        if (edge % 4 != 0) continue;
        vertex_edges[vertices[edge]] = {static_cast<std::uint32_t>(block),
                                        static_cast<std::uint8_t>(cube),
                                        static_cast<std::uint8_t>(edge / 4), (index & 1) != 0};
      }
      for (int k = 0; k < cut.triangle_count; ++k) {
        const std::uint8_t* edges = cut.triangle_edges[k];
        triangles[triangle++] = {vertices[edges[0]], vertices[edges[1]], vertices[edges[2]]};
      }
    }
  }

  /// Returns the number of the vertex on one of a cube's edges, which another block may own.
  TRILUME_INLINE std::int32_t vertex_on(Index block, int cube, int edge) const {
    const Vec3i node = node_of_bit(cube) + corner_offset(start_of_edge(edge));
    const Vec3i beyond = node / block_side;
    const std::uint32_t owner = above[8 * block + beyond.x + 2 * beyond.y + 4 * beyond.z];
    const CutEdges edges = cut_edges[owner];
    const int axis = edge / 4;
    const int before = (axis > 0 ? count_nodes(edges.x) : 0) +
                       (axis > 1 ? count_nodes(edges.y) : 0) +
                       count_nodes(edges[axis] & ((1ULL << bit_of_node(node)) - 1));
    return static_cast<std::int32_t>(first_vertices[owner]) + before;
  }
};

TRILUME_KERNEL(PackBlockSigns);
TRILUME_KERNEL(CountCuts);
TRILUME_KERNEL(ConnectCuts);

}  // namespace trilume
