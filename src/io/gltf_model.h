#pragma once

#include <vector>

#include <tiny_gltf.h>

#include "trilume/mesh/mesh.h"

#include "io/input_file.h"

namespace trilume {

/// Parses glTF or GLB and loads its buffers. Images keep their encoded bytes. Throws ParseError.
tinygltf::Model load_gltf_model(const InputFile& file);

/// One for each of the model's, with a warning for a texture that is missing.
std::vector<Material> gltf_materials(const Context& context, const tinygltf::Model& model,
                                     const InputFile& file);

/// Which set of texture coordinates a material's base colour uses.
int uv_set_of(const tinygltf::Model& model, int material);

/// glTF's colours are linear.
Vec3f linear_to_srgb(const double* rgb);

}  // namespace trilume
