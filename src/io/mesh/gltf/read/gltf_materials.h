#pragma once

#include <vector>

#include "trilume/mesh/material.h"

#include "io/mesh/gltf/read/gltf_buffers.h"

namespace trilume {

/// Reads the materials, with the bytes of the pictures that the file holds. A texture that is
/// missing or out of reach gives a warning.
std::vector<Material> read_gltf_materials(GltfDocument& document, GltfBuffers& buffers,
                                          AssetFinder& assets);

/// Whether materials are read with this extension.
bool is_material_extension(std::string_view name);

}  // namespace trilume
