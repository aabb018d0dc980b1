#pragma once

#include <vector>

#include "trilume/spatial/scene.h"

#include "spatial/build/mesh_bvh.h"

namespace trilume {

/// Where a scene's instances are: all that changes when they move.
struct Layout {
  Box3d bounds;
  Vec3d origin{};
  /// One for each instance.
  Buffer<Placement> placements;
  /// Has no nodes when the scene is one mesh, where it stands.
  Bvh top_level;
  float top_level_slack = box_slack;
};

/// `bvhs` go with `meshes`. Throws ArgumentError for the first bad instance.
Layout lay_out(Context& context, const std::vector<std::shared_ptr<const Mesh>>& meshes,
               const std::vector<MeshBvh>& bvhs, const std::vector<Instance>& instances);

/// From a mesh's `positions`, through an instance of it, to the coordinates of the scene's files.
Matrix4 placement_matrix(const Mesh& mesh, const Instance& instance);

}  // namespace trilume
