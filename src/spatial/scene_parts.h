#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "trilume/spatial/scene.h"

namespace trilume {

struct MeshPlacement;
struct PlacedMeshes;

/// What a scene is built from.
struct SceneParts {
  std::vector<std::shared_ptr<const Mesh>> meshes;
  std::vector<Instance> instances;
  /// For each mesh, the number of the model that it is a part of. A model is coloured, framed and
  /// signed as its flattened mesh would be. This is empty if every mesh stands alone.
  std::vector<std::int32_t> models;
  /// The direction that stands the scene upright. Without it, the first mesh's does.
  std::optional<Vec3d> up;

  std::int32_t model_of(std::size_t mesh) const {
    return models.empty() ? static_cast<std::int32_t>(mesh) : models[mesh];
  }
};

/// Merges some of a model's placements into one mesh of its scene.
std::shared_ptr<const Mesh> merge_piece(Context& context, const Model& model,
                                        const PlacedMeshes& placed,
                                        std::span<const MeshPlacement> placements);

/// Returns the parts of a scene of one model, as `Scene`'s constructor describes them.
SceneParts parts_of_model(Context& context, const Model& model, const PlacedMeshes& placed);

/// Adds the meshes and instances of one model to a scene of several.
void append_model(SceneParts& all, const SceneParts& model, std::int32_t number);

}  // namespace trilume
