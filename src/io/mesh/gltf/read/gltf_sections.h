#pragma once

// The readers of a glTF file's sections. Each needs what those above it have put in the model.

#include "trilume/model/model.h"

#include "io/mesh/gltf/read/gltf_buffers.h"

namespace trilume {

/// Needs the model's materials. `host` is a context on the CPU.
void read_gltf_meshes(Context& host, GltfDocument& document, GltfBuffers& buffers, Model& model);

void read_gltf_cameras_and_lights(GltfDocument& document, Model& model);
void read_gltf_skins(GltfDocument& document, GltfBuffers& buffers, Model& model);
void read_gltf_nodes(GltfDocument& document, GltfBuffers& buffers, Model& model);
/// Also checks that the nodes form trees.
void read_gltf_scenes(GltfDocument& document, Model& model);
void read_gltf_animations(GltfDocument& document, GltfBuffers& buffers, Model& model);

std::size_t count_morph_targets(const ModelMesh& mesh);

/// Reads the `weights` of a mesh or a node: none, or one for each of `targets`.
std::vector<float> read_morph_weights(GltfDocument& document, const GltfValue& owner,
                                      std::size_t targets);

/// Reads a matrix column by column, and makes it affine.
Matrix4 matrix_from_columns(const double* values);

}  // namespace trilume
