#pragma once

// Marching cubes over the blocks of "softbody/surface/field_blocks.h", and the smoothing of its
// mesh.

#include "core/parallel/kernel.h"
#include "render/surfels/discs.h"
#include "softbody/surface/cube_cases.h"
#include "softbody/surface/field_blocks.h"

namespace trilume::softbody {

TRILUME_INLINE int count_nodes(std::uint64_t mask) {
  return count_bits(static_cast<std::uint32_t>(mask)) +
         count_bits(static_cast<std::uint32_t>(mask >> 32));
}

/// For each corner of a block's 64 cubes, the mask of those in which it is inside.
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

  /// The cubes that the surface cuts.
  TRILUME_INLINE std::uint64_t cut() const {
    std::uint64_t mask = 0;
    TRILUME_UNROLL
    for (int k = 1; k < 8; ++k) mask |= corners[0] ^ corners[k];
    return mask;
  }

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

struct SumCounts {
  using Value = Index;
  Span<const std::uint32_t> counts;

  TRILUME_HD Value operator()(Index i) const { return counts[i]; }
  TRILUME_HD static Value combine(Value a, Value b) { return a + b; }
};

/// The edge of the grid that holds a vertex.
struct VertexEdge {
  std::uint32_t block;
  std::uint8_t node;
  std::uint8_t axis;
  bool starts_inside;
};

/// Each vertex has four neighbours: the next round its polygon in each cube that has its edge.
constexpr int vertex_neighbours = 4;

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
        neighbours[Index{vertices[edge]} * vertex_neighbours + edge % 4] =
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

struct SurfaceVertex {
  Vec3f position;
  Vec3f normal;
};

/// Finds where the cubic through the field's values and slopes at an edge's ends is zero.
struct PlaceVertices {
  static constexpr Index grain = 256;

  PointFieldView field;
  Span<const BlockKey> keys;
  Span<const VertexEdge> vertex_edges;
  Span<SurfaceVertex> vertices;

  TRILUME_HD void operator()(Index i) const {
    const VertexEdge edge = vertex_edges[i];
    const BlockKey key = keys[edge.block];
    const Vec3f start = key.position_of(node_of_bit(edge.node));
    const Vec3f step = cast<float>(corner_offset(1 << edge.axis)) * node_step;
    FieldSample low{-PointFieldView::level, {}};
    FieldSample high = low;
    const float radius = PointFieldView::reach + node_step / 2;
    field.grid.visit_within(start + step / 2, radius, [&](const GridPoint& point, float) {
      const float height = field.height(point, key.piece);
      PointFieldView::add_bump(point.position - start, height, low);
      PointFieldView::add_bump(point.position - start - step, height, high);
    });
    const float rise = high.excess - low.excess;
    const float low_bend = dot(low.gradient, step) - rise;
    const float high_bend = rise - dot(high.gradient, step);
    float t = 0.5f;
    for (int halving = 2; halving < 12; ++halving) {
      const float excess = low.excess + t * (rise + (1 - t) * ((1 - t) * low_bend + t * high_bend));
      t += ((excess > 0) == edge.starts_inside ? 1.0f : -1.0f) / static_cast<float>(1 << halving);
    }
    const Vec3f normal = -normalized(low.gradient * (1 - t) + high.gradient * t);
    const Vec3f outward = normalized(edge.starts_inside ? step : -step);
    vertices[i] = {start + step * t, normal == Vec3f{} ? outward : normal};
  }
};

/// How much two neighbours exchange in a step of smoothing. It falls where the surface turns
/// sharply, which keeps edges and small drops.
struct Smoothing {
  static constexpr float most = 0.22f;
  float least;
  /// The squared difference between their first normals at which it has fallen halfway.
  float sharp_turn;

  TRILUME_INLINE float exchange(Vec3f first_turn) const {
    const float sharpness = dot(first_turn, first_turn) / sharp_turn;
    return least + (most - least) / (1 + sharpness * sharpness);
  }
};

/// One step of smoothing. Normals spread to their neighbours, and a vertex rises toward where a
/// sphere through each neighbour, with those normals, would put it. So balls do not shrink. It
/// slides toward all neighbours alike, or edges would lose their vertices to the faces beside them.
struct SmoothVertices {
  static constexpr Index grain = 2048;

  Smoothing smoothing;
  Span<const std::int32_t> neighbours;
  Span<const SurfaceVertex> first;
  Span<const SurfaceVertex> from;
  Span<SurfaceVertex> to;

  TRILUME_HD void operator()(Index i) const {
    const SurfaceVertex vertex = from[i];
    SurfaceVertex next = vertex;
    TRILUME_UNROLL
    for (int k = 0; k < vertex_neighbours; ++k) {
      const Index j = neighbours[i * vertex_neighbours + k];
      const float weight = smoothing.exchange(first[j].normal - first[i].normal);
      const Vec3f apart = from[j].position - vertex.position;
      const Vec3f turn = from[j].normal - vertex.normal;
      const float rise = dot(apart, vertex.normal);
      next.position += vertex.normal * ((rise + dot(apart, turn) / 2) * weight) +
                       (apart - vertex.normal * rise) * smoothing.least;
      next.normal += turn * weight;
    }
    to[i] = {next.position, normalized(next.normal)};
  }
};

struct WriteSurfaceVertices {
  Span<const SurfaceVertex> vertices;
  float spacing;
  Span<Vec3f> positions;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index i) const {
    positions[i] = vertices[i].position * spacing;
    normals[i] = vertices[i].normal;
  }
};

struct LayDiscs {
  /// Enough to reach the middle of any polygon in a cube.
  static constexpr float radius = 1.2f * node_step;

  Span<const SurfaceVertex> vertices;
  float spacing;
  Span<Disc> discs;

  TRILUME_HD void operator()(Index i) const {
    discs[i] = {vertices[i].position * spacing, vertices[i].normal, radius * spacing};
  }
};

}  // namespace trilume::softbody

namespace trilume {
TRILUME_KERNEL(softbody::CountCuts);
TRILUME_REDUCTION(softbody::SumCounts);
TRILUME_KERNEL(softbody::ConnectCuts);
TRILUME_KERNEL(softbody::PlaceVertices);
TRILUME_KERNEL(softbody::SmoothVertices);
TRILUME_KERNEL(softbody::WriteSurfaceVertices);
TRILUME_KERNEL(softbody::LayDiscs);
}  // namespace trilume
