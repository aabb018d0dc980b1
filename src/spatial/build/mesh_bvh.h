#pragma once

#include <string_view>

#include "trilume/mesh/mesh.h"

#include "spatial/build/bvh.h"
#include "spatial/scene_view.h"

namespace trilume {

/// The bottom-level BVH (BLAS) of one mesh. Its `items` are empty, because `corners` says which
/// triangle each item is.
struct MeshBvh : Bvh {
  Buffer<BvhCorner> corners;
  /// The number of the mesh's triangles. The BVH has more items when some are cut into pieces.
  Index triangles = 0;

  MeshView view() const { return {nodes.data(), corners.data()}; }
};

/// Both throw ArgumentError, starting with `name`, for an invalid mesh, and then change nothing.
MeshBvh build_mesh_bvh(Context& context, const Mesh& mesh, std::string_view name);
void refit_mesh_bvh(Context& context, const Mesh& mesh, std::string_view name, MeshBvh& bvh);

}  // namespace trilume
