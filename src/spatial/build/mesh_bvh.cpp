#include <algorithm>
#include <cfloat>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "mesh/measure_kernels.h"
#include "spatial/build/mesh_bvh_kernels.h"
#include "spatial/build/scene_bvh.h"
#include "spatial/build/split_kernels.h"
#include "spatial/cloud/cloud.h"

namespace trilume {
namespace {

/// Pre-splits long thin triangles. When that pays, it returns the pieces and replaces `boxes` by
/// the pieces' boxes.
Buffer<TrianglePiece> cut_slivers(Context& context, const Mesh& mesh, const ItemBounds& bounds,
                                  Buffer<Box3f>& boxes) {
  // This is about the fraction of the rays through the mesh's box that would still hit each piece's
  // box.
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

MeshBvh build_mesh_bvh(Context& context, const Mesh& mesh, std::string_view name) {
  require_geometry(context, mesh, name);
  const Buffer<Vec3i> points = point_triangles(context, mesh);
  const View<const Vec3i> triangles = (points.empty() ? mesh.triangles : points).view();
  const Index count = triangles.size();
  Buffer<Box3f> boxes(context, count);
  const ItemBounds bounds =
      reduce(context, count, BoxTriangles{{}, mesh.positions, triangles, boxes});
  require_traceable(bounds.boxes, name);
  const Buffer<TrianglePiece> pieces =
      points.empty() ? cut_slivers(context, mesh, bounds, boxes) : Buffer<TrianglePiece>();
  const auto known_bounds = pieces.empty() ? std::optional(bounds) : std::nullopt;
  const Index items = boxes.size();
  MeshBvh bvh{build_bvh(context, std::move(boxes), {}, known_bounds), {context, 3 * items}, count};
  for_each(context, bvh.corners.size(),
           GatherCorners{mesh.positions, index_fields(triangles), bvh.items, pieces, bvh.corners});
  bvh.items = {};
  return bvh;
}

void refit_mesh_bvh(Context& context, const Mesh& mesh, std::string_view name, MeshBvh& bvh) {
  require_geometry(context, mesh, name);
  const Buffer<Vec3i> points = point_triangles(context, mesh);
  const View<const Vec3i> triangles = (points.empty() ? mesh.triangles : points).view();
  const Index count = triangles.size();
  require(count == bvh.triangles, "{}: there are {} triangles, but the scene was built with {}",
          name, count, bvh.triangles);
  if (count == 0) return;
  const Box3f bounds = reduce(context, count, BoundCorners{mesh.positions, triangles});
  require_traceable(bounds, name);
  Buffer<Box3f> boxes(context, bvh.nodes.size());

  bvh.bounds = bounds;
  for_each(context, bvh.corners.size(),
           MoveCorners{mesh.positions, index_fields(triangles), bvh.corners});
  for_each_level_upward(bvh, [&](Index first, Index size) {
    for_each(context, size, RefitLevel{bvh.view(), first, bvh.nodes, boxes});
  });
}

}  // namespace trilume
