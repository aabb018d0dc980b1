#include "volume/marching_cubes.h"

#include <algorithm>
#include <cassert>
#include <vector>

#include "trilume/mesh/mesh.h"

#include "core/cpu/per_process.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "volume/marching_cubes_kernels.h"

namespace trilume {
namespace {

int edge_between(int corner, int other) {
  const int axis = lowest_bit(corner ^ other);
  return 4 * axis + (corner >> (axis + 1) % 3 & 1) + 2 * (corner >> (axis + 2) % 3 & 1);
}

bool share_a_face(int edge, int other) {
  const int alike = ~(start_of_edge(edge) ^ start_of_edge(other));
  return (alike & 7 & ~(1 << edge / 4) & ~(1 << other / 4)) != 0;
}

/// Cuts off each run of inside corners round a face. This resolves the ambiguous face, whose inside
/// corners are opposite each other, by always keeping them apart.
void cut_face(int inside, int axis, int side, CubeCase& cut) {
  const int u = 1 << (axis + 1) % 3;
  const int v = 1 << (axis + 2) % 3;
  // The corners go counter-clockwise, as seen from outside the cube.
  const std::array<int, 4> ring =
      side == 1 ? std::array{0, u, u | v, v} : std::array{0, v, u | v, u};
  const auto corner = [&](int k) { return ring[k % 4] | side << axis; };
  const auto is_inside = [&](int k) { return (inside >> corner(k) & 1) != 0; };
  for (int before = 0; before < 4; ++before) {
    if (is_inside(before) || !is_inside(before + 1)) continue;
    int last = before + 1;
    while (is_inside(last + 1)) ++last;
    cut.next_edges[edge_between(corner(before), corner(before + 1))] =
        static_cast<std::uint8_t>(edge_between(corner(last), corner(last + 1)));
  }
}

/// Triangulates a polygon as a fan with no diagonal in a face of the cube, where the next cube
/// might put the same one.
void add_fan(std::vector<std::uint8_t> polygon, CubeCase& cut) {
  const auto shares_with_apex = [&](int edge) { return share_a_face(polygon[0], edge); };
  for (std::size_t turns = 0; turns < polygon.size(); ++turns) {
    if (std::none_of(polygon.begin() + 2, polygon.end() - 1, shares_with_apex)) break;
    std::ranges::rotate(polygon, polygon.begin() + 1);
  }
  for (std::size_t k = 2; k < polygon.size(); ++k) {
    assert(cut.triangle_count < std::size(cut.triangle_edges));
    std::ranges::copy(std::array{polygon[0], polygon[k - 1], polygon[k]},
                      cut.triangle_edges[cut.triangle_count++]);
  }
}

CubeCase cut_cube(int inside) {
  CubeCase cut{};
  std::ranges::fill(cut.next_edges, CubeCase::uncut);
  for (int face = 0; face < 6; ++face) cut_face(inside, face / 2, face % 2, cut);
  std::array<bool, 12> used{};
  for (std::uint8_t first = 0; first < 12; ++first) {
    if (cut.next_edges[first] == CubeCase::uncut || used[first]) continue;
    std::vector<std::uint8_t> polygon;
    for (std::uint8_t edge = first; !used[edge]; edge = cut.next_edges[edge]) {
      used[edge] = true;
      polygon.push_back(edge);
    }
    add_fan(std::move(polygon), cut);
  }
  return cut;
}

struct CubeCases {
  CubeCases() {
    for (int inside = 0; inside < 256; ++inside) all[inside] = cut_cube(inside);
  }

  std::array<CubeCase, 256> all{};
};
constinit const LastingPerProcess<CubeCases> cube_table;

}  // namespace

const std::array<CubeCase, 256>& cube_cases() { return cube_table.get().all; }

Isosurface march_cubes(Context& context, const SparseGrid& grid, View<const std::uint8_t> signs,
                       std::string_view function) {
  const Index count = grid.size();
  Buffer<std::uint64_t> inside(context, count);
  for_each(context, count, PackBlockSigns{signs, grid.enclosed, inside});
  const Buffer<CubeCase> cases = to_device(context, cube_cases());
  Buffer<CutEdges> cut_edges(context, count);
  Buffer<std::uint32_t> first_vertices(context, count);
  Buffer<std::uint32_t> first_triangles(context, count);
  for_each(context, count,
           CountCuts{cases, grid.above, inside, cut_edges, first_vertices, first_triangles});
  const Index triangles = sum_counts(context, first_triangles);
  require(triangles <= max_mesh_elements, "{}: the surface has {} triangles, and the limit is {}",
          function, triangles, max_mesh_elements);
  exclusive_sum(context, first_triangles);
  const Index vertices = exclusive_sum(context, first_vertices);
  Isosurface made{Buffer<VertexEdge>(context, vertices),
                  Buffer<std::int32_t>(context, vertices * Isosurface::neighbours_per_vertex),
                  Buffer<Vec3i>(context, triangles)};
  for_each(context, count,
           ConnectCuts{cases, grid.above, inside, cut_edges, first_vertices, first_triangles,
                       made.vertex_edges, made.neighbours, made.triangles});
  return made;
}

}  // namespace trilume
