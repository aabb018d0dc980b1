#pragma once

#include <vector>

#include "io/mesh/gltf/write/mesh_writer.h"

namespace trilume::gltf_writing {

/// The file's nodes that have the morph targets of one of the model's nodes.
struct MorphedNodes {
  std::vector<Index> nodes;
  Index targets = 0;
};

/// Adds the nodes, skins and scenes. Each of the model's nodes keeps its index, and those that
/// glTF's rules call for follow them. Returns an item for each of the model's nodes.
std::vector<MorphedNodes> add_nodes(Document& document, const Model& model,
                                    const std::vector<WrittenMesh>& meshes);

}  // namespace trilume::gltf_writing
