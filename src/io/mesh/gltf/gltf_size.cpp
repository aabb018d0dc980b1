#include "io/mesh/gltf/gltf_size.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace trilume {
namespace {

/// Counts the elements of an accessor. One that does not exist, or that has more than the buffers
/// have bytes, is refused when it is read.
double count_elements(const tinygltf::Model& model, std::size_t data_bytes, int index,
                      GltfSize& size) {
  if (index < 0 || index >= std::ssize(model.accessors)) return 0;
  const tinygltf::Accessor& accessor = model.accessors[index];
  if (accessor.count > data_bytes) return 0;
  const auto count = static_cast<double>(accessor.count);
  const double changed =
      accessor.sparse.isSparse
          ? static_cast<double>(std::min<std::size_t>(accessor.sparse.count, data_bytes))
          : 0;
  const int components = std::clamp(tinygltf::GetNumComponentsInType(accessor.type), 1, 4);
  size.accessor_bytes = std::max(
      size.accessor_bytes, (count * components + changed * (components + 1)) * sizeof(double));
  return count;
}

GltfSize size_of_mesh(const tinygltf::Model& model, std::size_t data_bytes,
                      const tinygltf::Mesh& mesh, const InputFile& file) {
  // A vector that grows may hold twice its elements while it moves them.
  GltfSize size{.other_bytes = static_cast<double>(2 * sizeof(std::string) + mesh.name.size())};
  std::map<std::array<int, 4>, std::vector<GltfUvs>> shared;
  for (const tinygltf::Primitive& primitive : mesh.primitives) {
    const bool has_material = primitive.material < std::ssize(model.materials);
    const GltfUvs uvs = gltf_uvs(model, has_material ? primitive.material : -1, file);
    const std::array<int, 4> accessors = vertex_accessors(primitive, uvs);
    if (accessors[0] < 0) continue;
    for (const int accessor : accessors) count_elements(model, data_bytes, accessor, size);
    const double vertices = count_elements(model, data_bytes, accessors[0], size);
    if (std::vector<GltfUvs>& added = shared[accessors]; std::ranges::count(added, uvs) == 0) {
      added.push_back(uvs);
      size.vertices += vertices;
    }
    size.has_normals = size.has_normals || accessors[1] >= 0;
    size.has_uvs = size.has_uvs || accessors[2] >= 0;
    size.has_colors = size.has_colors || accessors[3] >= 0;
    const double corners = primitive.indices < 0
                               ? vertices
                               : count_elements(model, data_bytes, primitive.indices, size);
    if (primitive.mode < TINYGLTF_MODE_TRIANGLES) {
      size.other_bytes += 2 * corners * sizeof(Vec2i);
    } else {
      size.triangles += primitive.mode == TINYGLTF_MODE_TRIANGLES ? corners / 3 : corners;
      size.other_bytes += 2 * sizeof(Part);
    }
  }
  return size;
}

}  // namespace

std::size_t GltfSize::bytes() const {
  const auto per_vertex =
      static_cast<double>(sizeof(Vec3d) + sizeof(Vec3f) + (has_normals ? sizeof(Vec3f) : 0) +
                          (has_uvs ? sizeof(Vec2f) : 0) + (has_colors ? sizeof(Vec3f) : 0));
  const auto per_triangle =
      static_cast<double>(sizeof(Vec3i) * (1 + (has_normals ? 1 : 0) + (has_uvs ? 1 : 0)));
  const double all =
      vertices * per_vertex + triangles * per_triangle + other_bytes + 2 * accessor_bytes;
  return static_cast<std::size_t>(std::min(all, 1e18));
}

GltfSize flattened_size(const tinygltf::Model& model, std::span<const int> meshes,
                        const InputFile& file) {
  std::map<int, double> instances;
  for (const int mesh : meshes) ++instances[mesh];
  std::size_t data_bytes = 0;
  for (const tinygltf::Buffer& buffer : model.buffers) data_bytes += buffer.data.size();
  GltfSize all;
  for (const auto& [mesh, count] : instances) {
    const GltfSize one = size_of_mesh(model, data_bytes, model.meshes[mesh], file);
    all.vertices += count * one.vertices;
    all.triangles += count * one.triangles;
    all.other_bytes += count * one.other_bytes;
    all.accessor_bytes = std::max(all.accessor_bytes, one.accessor_bytes);
    all.has_normals = all.has_normals || one.has_normals;
    all.has_uvs = all.has_uvs || one.has_uvs;
    all.has_colors = all.has_colors || one.has_colors;
  }
  return all;
}

std::array<int, 4> vertex_accessors(const tinygltf::Primitive& primitive, const GltfUvs& uvs) {
  const auto attribute = [&](const std::string& name) {
    const auto found = primitive.attributes.find(name);
    return found == primitive.attributes.end() ? -1 : found->second;
  };
  return {attribute("POSITION"), attribute("NORMAL"),
          attribute(fmt::format("TEXCOORD_{}", uvs.set)), attribute("COLOR_0")};
}

}  // namespace trilume
