#pragma once

#include <vector>

#include "trilume/mesh/material.h"

#include "io/mesh/gltf/write/document.h"

namespace trilume::gltf_writing {

/// A material that has only the textures that glTF has.
struct PackedMaterial {
  Material material;
  /// Whether the base colour's texture is white, and only carries an opacity map as its alpha.
  bool has_white_texture = false;
};

/// Makes new pictures where glTF needs them. An opacity map becomes the base colour's alpha, and
/// metallic and roughness maps the channels of one picture.
std::vector<PackedMaterial> pack_textures(Document& document,
                                          const std::vector<Material>& materials);

}  // namespace trilume::gltf_writing
