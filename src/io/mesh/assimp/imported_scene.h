#pragma once

// What the program trilume-assimp makes of a file, and the bytes in which it sends that to the
// library. The program does not link the library, so both use only what headers define.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "trilume/model/model.h"

#include "io/mesh/mesh_arrays.h"

namespace trilume {

struct ImportedTexture {
  TextureSlot slot = TextureSlot::base_color;
  std::string name;
  /// An index into the scene's pictures, or -1 if the texture is a file.
  std::int32_t picture = -1;
  TextureMapping mapping;
  float strength = 1;
};

/// The fields mean what those of `Material` do.
struct ImportedMaterial {
  std::string name;
  Vec3f color{0.8f, 0.8f, 0.8f};
  float opacity = 1;
  Vec3f emissive{};
  float metallic = 0;
  float roughness = 1;
  float ior = 1.5f;
  bool unlit = false;
  std::vector<ImportedTexture> textures;
};

/// Converts the exponent of a Phong highlight, as Walter et al. (2007) relate it to Beckmann's
/// distribution.
inline float roughness_of_exponent(float exponent) {
  return exponent > 0 ? std::pow(2 / (exponent + 2), 0.25f) : 1;
}

struct ImportedTarget {
  std::string name;
  std::vector<Vec3f> positions;
  std::vector<Vec3f> normals;
};

/// A set of vertex colours with this alpha is no colours. Its red and green are the low and high
/// bits of the index that each position has in the file.
constexpr float index_marker_alpha = -1;
constexpr int index_marker_bits = 16;

struct ImportedMesh {
  std::string name;
  MeshArrays arrays;
  std::int32_t influences = 0;
  std::vector<std::uint16_t> joints;
  std::vector<float> weights;
  std::vector<float> dual_quaternion_shares;
  std::vector<ImportedTarget> targets;
  std::vector<float> morph_weights;
  /// For each position, its index in the file, if the mesh had an index marker.
  std::vector<std::int32_t> file_indices;
};

struct ImportedChannel {
  std::int32_t node = 0;
  AnimatedProperty property = AnimatedProperty::translation;
  std::vector<float> times;
  std::vector<float> values;
};

struct ImportedAnimation {
  std::string name;
  std::vector<ImportedChannel> channels;
};

struct ImportedScene {
  /// Why the file could not be read. Everything else is then empty.
  std::string error;
  bool is_out_of_memory = false;
  std::vector<std::string> warnings;
  std::vector<std::string> omissions;

  std::vector<ModelNode> nodes;
  std::vector<std::int32_t> roots;
  std::vector<ImportedMesh> meshes;
  std::vector<ImportedMaterial> materials;
  std::vector<std::string> pictures;
  std::vector<ModelSkin> skins;
  std::vector<ImportedAnimation> animations;
  std::vector<ModelLight> lights;
  std::vector<ModelCamera> cameras;
  Vec3d up{0, 1, 0};
  double meters_per_unit = 1;
};

/// Replaces each material of the meshes by its entry in `indices`, or by none if it has no entry.
inline void renumber_materials(ImportedScene& scene, const std::vector<std::int32_t>& indices) {
  const auto renumber = [&](auto& runs) {
    for (auto& run : runs) {
      const bool is_known = run.material >= 0 && run.material < std::ssize(indices);
      run.material = is_known ? indices[run.material] : -1;
    }
    const auto is_same = [](const auto& a, const auto& b) { return a.material == b.material; };
    runs.erase(std::unique(runs.begin(), runs.end(), is_same), runs.end());
  };
  for (ImportedMesh& mesh : scene.meshes) {
    renumber(mesh.arrays.parts);
    renumber(mesh.arrays.segment_materials);
    renumber(mesh.arrays.point_materials);
  }
}

/// Gives the fields of a record to `visit`, or returns false for a value that is plain bytes.
template <class T, class Visit>
bool visit_imported_fields(T& x, Visit& visit) {
  if constexpr (std::is_same_v<T, ImportedScene>) {
    visit(x.error, x.is_out_of_memory, x.warnings, x.omissions, x.nodes, x.roots, x.meshes,
          x.materials, x.pictures, x.skins, x.animations, x.lights, x.cameras, x.up,
          x.meters_per_unit);
  } else if constexpr (std::is_same_v<T, ModelNode>) {
    visit(x.name, x.children, x.transform, x.matrix, x.mesh, x.skin, x.camera, x.light);
  } else if constexpr (std::is_same_v<T, ImportedMesh>) {
    visit(x.name, x.arrays, x.influences, x.joints, x.weights, x.dual_quaternion_shares, x.targets,
          x.morph_weights, x.file_indices);
  } else if constexpr (std::is_same_v<T, MeshArrays>) {
    visit(x.positions, x.colors, x.alphas, x.normals, x.tangents, x.uv_sets, x.triangles,
          x.polygons, x.uv_triangles, x.normal_triangles, x.face_colors, x.segments, x.points,
          x.parts, x.segment_materials, x.point_materials);
  } else if constexpr (std::is_same_v<T, ImportedTarget>) {
    visit(x.name, x.positions, x.normals);
  } else if constexpr (std::is_same_v<T, ImportedMaterial>) {
    visit(x.name, x.color, x.opacity, x.emissive, x.metallic, x.roughness, x.ior, x.unlit,
          x.textures);
  } else if constexpr (std::is_same_v<T, ImportedTexture>) {
    visit(x.slot, x.name, x.picture, x.mapping, x.strength);
  } else if constexpr (std::is_same_v<T, ModelSkin>) {
    visit(x.name, x.joints, x.inverse_bind_matrices);
  } else if constexpr (std::is_same_v<T, ImportedAnimation>) {
    visit(x.name, x.channels);
  } else if constexpr (std::is_same_v<T, ImportedChannel>) {
    visit(x.node, x.property, x.times, x.values);
  } else if constexpr (std::is_same_v<T, ModelLight>) {
    visit(x.name, x.type, x.color, x.intensity, x.inner_cone_angle, x.outer_cone_angle);
  } else if constexpr (std::is_same_v<T, ModelCamera>) {
    visit(x.name, x.y_fov, x.aspect_ratio, x.z_near, x.z_far);
  } else {
    static_assert(std::is_trivially_copyable_v<T>);
    return false;
  }
  return true;
}

/// Writes a scene as bytes, or reads it from them, through one description of the layout. `Stream`
/// has `bytes(data, size)`, which moves bytes, and `require(count, size)`, which throws unless that
/// many things can follow.
template <class Stream>
struct SceneTransfer {
  Stream& stream;

  template <class... Fields>
  void operator()(Fields&... fields) {
    (transfer(fields), ...);
  }

  template <class T>
  void transfer(T& value) {
    if (!visit_imported_fields(value, *this)) stream.bytes(&value, sizeof(value));
  }

  void transfer(bool& value) {
    std::uint8_t byte = value ? 1 : 0;
    transfer(byte);
    value = byte != 0;
  }

  template <class T>
  void transfer(std::optional<T>& value) {
    bool is_set = value.has_value();
    T contents = value.value_or(T{});
    (*this)(is_set, contents);
    if (is_set) value = contents;
  }

  void transfer(std::string& text) { transfer_list(text); }
  template <class T>
  void transfer(std::vector<T>& list) {
    transfer_list(list);
  }

  template <class List, class T = typename List::value_type>
  void transfer_list(List& list) {
    std::uint64_t count = list.size();
    transfer(count);
    stream.require(count, sizeof(T));
    list.resize(count);
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (count > 0) stream.bytes(list.data(), count * sizeof(T));
    } else {
      for (T& item : list) transfer(item);
    }
  }
};

}  // namespace trilume
