#pragma once

#include "io/mesh/gltf/write/node_writer.h"

namespace trilume::gltf_writing {

/// `morphed` is the result of `add_nodes`.
void add_animations(Document& document, const Model& model,
                    const std::vector<MorphedNodes>& morphed);

}  // namespace trilume::gltf_writing
