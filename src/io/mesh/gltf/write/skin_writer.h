#pragma once

#include "io/mesh/gltf/write/node_graph.h"

namespace trilume::gltf_writing {

/// Adds the model's skins, under their own indices. glTF needs a skin's joints to differ and to
/// have a common root, which may take more nodes.
void add_skins(Document& document, const Model& model, NodeGraph& graph);

}  // namespace trilume::gltf_writing
