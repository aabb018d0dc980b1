#pragma once

#include <array>
#include <vector>

#include <tiny_gltf.h>

#include "trilume/mesh/mesh.h"

#include "core/host_memory.h"
#include "io/file/input_file.h"
#include "io/mesh/asset_finder.h"

namespace trilume {

/// Parses glTF or GLB and loads its buffers. Embedded images keep their encoded bytes, and the
/// files of others are not opened. `room` is given the memory that the model holds. Throws
/// ParseError and OutOfMemory.
tinygltf::Model load_gltf_model(const Context& context, const InputFile& file, AssetFinder& assets,
                                Reservation& room);

/// An accessor's elements, with normalised integers scaled and sparse values substituted.
struct GltfArray {
  std::vector<double> values;
  int components = 0;
  Index count = 0;

  const double* operator[](Index i) const { return &values[i * components]; }
};

/// Throws ParseError, naming `file`, when the accessor reaches outside its buffer or has fewer
/// components than `least_components`.
GltfArray read_accessor(const tinygltf::Model& model, int index, int least_components,
                        const std::filesystem::path& file);

/// Converts each of the model's materials, with a warning for a texture that is missing or out of
/// reach.
std::vector<Material> gltf_materials(const Context& context, const tinygltf::Model& model,
                                     const InputFile& file, AssetFinder& assets);

/// How a material's base colour reads its texture, with KHR_texture_transform.
struct GltfUvs {
  /// The number of the TEXCOORD attribute.
  int set = 0;
  std::array<double, 2> scale{1, 1};
  /// The rotation, in radians.
  double rotation = 0;
  std::array<double, 2> offset{0, 0};

  /// Transforms that attribute's values to a mesh's uvs, whose v runs upward.
  Vec2f place(const double* uv) const;

  friend bool operator==(const GltfUvs&, const GltfUvs&) = default;
};

/// Returns how a material reads its texture. The material may be -1, for none. Throws ParseError.
GltfUvs gltf_uvs(const tinygltf::Model& model, int material, const InputFile& file);

/// Returns a primitive's accessors of positions, normals, uvs and colours, with -1 for any that it
/// lacks.
std::array<int, 4> vertex_accessors(const tinygltf::Primitive& primitive, const GltfUvs& uvs);

/// Encodes one of glTF's linear colours with the sRGB transfer function.
Vec3f linear_to_srgb(const double* rgb);

}  // namespace trilume
