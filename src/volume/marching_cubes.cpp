#include "volume/marching_cubes.h"

#include "trilume/mesh/mesh.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "volume/marching_cubes_kernels.h"

namespace trilume {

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
