#pragma once

// Where a model's nodes put its meshes, and what shape its skins and morph targets give them. These
// functions throw ArgumentError for a model that is not valid.

#include <cstdint>
#include <memory>
#include <vector>

#include "trilume/model/model.h"

namespace trilume {

/// Returns the time of an animation's last keyframe.
double duration(const ModelAnimation& animation);

/// Sets the nodes' transforms and morph weights to those of an animation at a time. Before a
/// channel's first keyframe and after its last, that keyframe holds.
void pose(Model& model, double seconds, std::int32_t animation = 0);

/// Returns, for each node, the transform from its coordinates to the model's.
std::vector<Matrix4> world_transforms(const Model& model);

struct MeshPlacement {
  /// An index into the meshes beside it.
  std::int32_t mesh = 0;
  std::int32_t node = 0;
  /// From the coordinates of the mesh to those of the model. It may be singular.
  Matrix4 transform;
};

struct PlacedMeshes {
  /// The model's own meshes, but for those that are skinned or morphed, or whose materials have
  /// changed. Each is here once, however often it is placed, and only if it is placed.
  std::vector<std::shared_ptr<const Mesh>> meshes;
  /// For each of them, the index of the model's mesh that it comes from.
  std::vector<std::int32_t> sources;
  /// These are in the order of the scene's nodes, depth first.
  std::vector<MeshPlacement> placements;
};

/// Returns the meshes of the model's scene, in the shapes and places that its nodes now give them.
PlacedMeshes place_meshes(Context& context, const Model& model);

/// Makes one mesh of the model's scene, with a copy of each placement in turn. Each node that has a
/// mesh becomes an object, and the materials are the model's. The mapping of each base colour's
/// texture is applied to the texture coordinates. A model from `make_model` gives back a copy of
/// its mesh.
Mesh flatten(Context& context, const Model& model);

}  // namespace trilume
