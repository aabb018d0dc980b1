#pragma once

// The two levels of a scene's BVH.

#include <optional>
#include <string_view>
#include <vector>

#include "trilume/mesh/mesh.h"
#include "trilume/spatial/scene.h"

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

/// Builds the BVHs of a scene's meshes. Throws ArgumentError for the first that is null or invalid.
std::vector<MeshBvh> build_mesh_bvhs(Context& context,
                                     const std::vector<std::shared_ptr<const Mesh>>& meshes);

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

  /// The bounding sphere, relative to `origin`. Its radius is not zero.
  ExactSphere sphere{{}, 1};
  /// How far from the sphere's centre a ray can start without being advanced.
  double plain_distance = 1;
  /// Float32's step at the scene's largest coordinate, as a fraction of the smallest instance. It
  /// is zero for one mesh with no transform.
  double coarseness = 0;
  /// Whether any instance `is_far`, and the largest coordinate or offset of those that are not.
  bool has_far_instances = false;
  double near_reach = 0;
  /// It is empty unless an instance is far or the coarseness exceeds 1e-5.
  Buffer<InstanceFrame> frames;

  InstancesView instances_view() const {
    return {top_level.nodes.data(), top_level.items.data(), placements.data(), top_level_slack,
            frames.empty() ? nullptr : frames.data()};
  }
};

/// `bvhs[i]` is the BVH of `meshes[i]`. An `origin` that is given replaces the usual choice, except
/// for one mesh with no transform. Throws ArgumentError for the first bad instance.
Layout lay_out(Context& context, const std::vector<std::shared_ptr<const Mesh>>& meshes,
               const std::vector<MeshBvh>& bvhs, const std::vector<Instance>& instances,
               const std::optional<Vec3d>& origin = {});

/// Returns the box round a box that has been transformed.
Box3d placed_box(const Box3f& box, const Affine<double>& placement);

/// Whether a finite transform is far enough from singular for an instance to be traced well.
bool suits_an_instance(const Matrix4& transform);

/// Returns the transform from a mesh's `positions`, through an instance of it, to the coordinates
/// of the scene's files.
Matrix4 placement_matrix(const Mesh& mesh, const Instance& instance);

}  // namespace trilume
