#pragma once

#include <string>
#include <vector>

#include "trilume/model/model.h"

#include "io/mesh/gltf/write/document.h"
#include "io/mesh/gltf/write/material_writer.h"

namespace trilume::gltf_writing {

/// A glTF mesh that holds one run of a mesh's objects and groups.
struct MeshPiece {
  Index mesh = 0;
  std::string object;
  std::string group;
};

/// What the nodes that place a mesh must know of it.
struct WrittenMesh {
  /// There are none for an empty mesh.
  std::vector<MeshPiece> pieces;
  /// The translation that its positions still need.
  Vec3d origin{};
  Index morph_targets = 0;
  bool has_joints = false;
};

WrittenMesh add_model_mesh(Document& document, const ModelMesh& source, MaterialWriter& materials);

/// Returns the weights of this many morph targets.
Json morph_weights(std::vector<float> weights, Index targets);

}  // namespace trilume::gltf_writing
