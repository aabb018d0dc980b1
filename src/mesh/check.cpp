#include "trilume/mesh/check.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/arrays.h"
#include "mesh/check_kernels.h"
#include "mesh/duplicates.h"

namespace trilume {
namespace {

CountEdgeFaults::Value count_edge_faults(Context& context, View<const Vec3i> triangles,
                                         View<const std::uint32_t> first_faces, Index positions) {
  const Buffer<std::uint32_t> firsts = first_equal_sides(context, triangles, positions);
  Buffer<std::uint64_t> side_counts(context, firsts.size());
  fill_fields(context, side_counts.view(), 0);
  Buffer<std::uint32_t> neighbours(context, firsts.size());
  fill_words(context, neighbours, 0);
  for_each(context, firsts.size(),
           CountSides{triangles, firsts, first_faces, side_counts, neighbours});
  return reduce(context, firsts.size(),
                CountEdgeFaults{triangles, firsts, side_counts, neighbours});
}

}  // namespace

Buffer<Vec3i> welded_triangles(Context& context, const Mesh& mesh) {
  const Buffer<std::uint32_t> firsts = first_equal_points(context, mesh.positions);
  Buffer<Vec3i> welded(context, mesh.triangles.size());
  for_each(context, welded.size(), WeldCorners{mesh.triangles, firsts, welded});
  return welded;
}

MeshCheck check(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "check");
  if (mesh.triangles.empty()) return {};
  const Buffer<Vec3i> triangles = welded_triangles(context, mesh);
  const Buffer<std::uint32_t> firsts = first_equal_faces(context, triangles, mesh.positions.size());
  const auto edges = count_edge_faults(context, triangles, firsts, mesh.positions.size());
  const auto faces =
      reduce(context, triangles.size(), CountFaceFaults{mesh.positions, triangles, firsts});
  return {.open_edges = edges.open,
          .flipped_edges = edges.flipped,
          .non_manifold_edges = edges.non_manifold,
          .duplicate_faces = faces.duplicate,
          .degenerate_faces = faces.degenerate};
}

}  // namespace trilume
