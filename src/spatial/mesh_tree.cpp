#include "spatial/mesh_tree.h"

#include "core/parallel.h"
#include "core/require.h"
#include "mesh/checks.h"
#include "mesh/index_fields.h"
#include "spatial/mesh_tree_kernels.h"
#include "spatial/refit_kernels.h"

namespace trilume {

MeshTree build_mesh_tree(Context& context, const Mesh& mesh, std::string_view name) {
  require_geometry(context, mesh, name);
  const Index count = mesh.triangles.size();
  Buffer<Box3f> boxes(context, count);
  for_each(context, count, BoxTriangles{mesh.positions, mesh.triangles, boxes});
  MeshTree tree{build_tree(context, std::move(boxes)), {context, 3 * count}};
  for_each(context, tree.corners.size(),
           GatherCorners{mesh.positions, index_fields(mesh.triangles), tree.items, tree.corners});
  tree.items = {};
  return tree;
}

void refit_mesh_tree(Context& context, const Mesh& mesh, std::string_view name, MeshTree& tree) {
  require_geometry(context, mesh, name);
  const Index count = mesh.triangles.size();
  require(count == tree.corners.size() / 3,
          "{}: there are {} triangles, but the scene was built with {}", name, count,
          tree.corners.size() / 3);
  if (count == 0) return;
  const Box3f bounds = reduce(context, count, BoundTriangles{mesh.positions, mesh.triangles});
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
