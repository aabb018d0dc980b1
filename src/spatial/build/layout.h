#pragma once

#include <vector>

#include "trilume/spatial/scene.h"

#include "spatial/build/mesh_bvh.h"

namespace trilume {

/// The placements of a scene's instances and the top-level BVH (TLAS) over them. It is all that
/// changes when they move.
struct Layout {
  Box3d bounds;
  Vec3d origin{};
  /// There is one placement for each instance.
  Buffer<Placement> placements;
  /// It has no nodes when the scene is one mesh with no transform.
  Bvh top_level;
  float top_level_slack = box_slack;
};

/// `bvhs[i]` is the BVH of `meshes[i]`. Throws ArgumentError for the first bad instance.
Layout lay_out(Context& context, const std::vector<std::shared_ptr<const Mesh>>& meshes,
               const std::vector<MeshBvh>& bvhs, const std::vector<Instance>& instances);

/// Returns the transform from a mesh's `positions`, through an instance of it, to the coordinates
/// of the scene's files.
Matrix4 placement_matrix(const Mesh& mesh, const Instance& instance);

}  // namespace trilume
