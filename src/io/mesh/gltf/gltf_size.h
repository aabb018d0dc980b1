#pragma once

// What a glTF scene comes to when it is flattened. A small file can instance a large mesh many
// times, so this is counted before any of it is made.

#include <span>

#include "io/mesh/gltf/gltf_model.h"

namespace trilume {

/// The counts are upper bounds. They are real numbers, because a file may declare any.
struct GltfSize {
  double vertices = 0;
  double triangles = 0;
  /// The bytes of segments, points, parts and names.
  double other_bytes = 0;
  /// The bytes of the largest accessor, once it is read.
  double accessor_bytes = 0;
  bool has_normals = false;
  bool has_uvs = false;
  bool has_colors = false;

  /// The most host memory that the flattening holds.
  std::size_t bytes() const;
};

/// `meshes` has the index of each placed mesh, and each must exist. Throws ParseError.
GltfSize flattened_size(const tinygltf::Model& model, std::span<const int> meshes,
                        const InputFile& file);

}  // namespace trilume
