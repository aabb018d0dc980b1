#include "spatial/build/mesh_tree.h"

#include <algorithm>
#include <cfloat>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "mesh/checks.h"
#include "mesh/index_fields.h"
#include "mesh/measure_kernels.h"
#include "spatial/build/mesh_tree_kernels.h"
#include "spatial/build/refit_kernels.h"
#include "spatial/build/split_kernels.h"

namespace trilume {
namespace {

/// When cutting triangles pays, returns the pieces and replaces `boxes` by theirs.
Buffer<TrianglePiece> cut_slivers(Context& context, const Mesh& mesh, const ItemBounds& bounds,
                                  Buffer<Box3f>& boxes) {
  // About the share of rays through the mesh's box that would still meet each piece's.
  constexpr float unit_share = 2e-5f;
  const Index count = mesh.triangles.size();
  const Index most = std::min(count + std::max<Index>(count / 4, 1 << 20), max_mesh_elements);
  PieceRule rule{mesh.positions, mesh.triangles, unit_share * half_area(bounds.boxes)};
  Index total = count;
  while (rule.unit_area >= FLT_MIN && bounds.largest_area >= 4 * rule.unit_area) {
    total = reduce(context, count, SumPieces{rule});
    if (total <= most) break;
    total = count;
    rule.unit_area *= 2;
  }
  if (total == count) return {};

  Buffer<std::uint32_t> starts(context, count);
  for_each(context, count, CountPieces{rule, starts});
  exclusive_sum(context, starts);
  Buffer<TrianglePiece> pieces(context, total);
  boxes = {context, total};
  for_each(context, count, CutPieces{rule, starts, pieces, boxes});
  return pieces;
}

}  // namespace

MeshTree build_mesh_tree(Context& context, const Mesh& mesh, std::string_view name) {
  require_geometry(context, mesh, name);
  const Index count = mesh.triangles.size();
  Buffer<Box3f> boxes(context, count);
  ItemBounds bounds =
      reduce(context, count, BoxTriangles{{}, mesh.positions, mesh.triangles, boxes});
  require_traceable(bounds.boxes, name);
  const Buffer<TrianglePiece> pieces = cut_slivers(context, mesh, bounds, boxes);
  if (!pieces.empty()) bounds = bound_items(context, boxes);
  const Index items = boxes.size();
  MeshTree tree{build_tree(context, std::move(boxes), bounds), {context, 3 * items}, count};
  for_each(context, tree.corners.size(),
           GatherCorners{mesh.positions, index_fields(mesh.triangles), tree.items, pieces,
                         tree.corners});
  tree.items = {};
  return tree;
}

void refit_mesh_tree(Context& context, const Mesh& mesh, std::string_view name, MeshTree& tree) {
  require_geometry(context, mesh, name);
  const Index count = mesh.triangles.size();
  require(count == tree.triangles, "{}: there are {} triangles, but the scene was built with {}",
          name, count, tree.triangles);
  if (count == 0) return;
  const Box3f bounds = reduce(context, count, BoundCorners{mesh.positions, mesh.triangles});
  require_traceable(bounds, name);
  Buffer<Box3f> boxes(context, tree.nodes.size());

  tree.bounds = bounds;
  for_each(context, tree.corners.size(),
           MoveCorners{mesh.positions, index_fields(mesh.triangles), tree.corners});
  for_each_level_upward(tree, [&](Index first, Index size) {
    for_each(context, size, RefitLevel{tree.view(), first, tree.nodes, boxes});
  });
}

}  // namespace trilume
