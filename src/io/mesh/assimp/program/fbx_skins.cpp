#include <span>

#include "io/mesh/assimp/program/fbx_import.h"

namespace trilume {
namespace {

/// A skin of the type "Blend" gives a share to each of the file's vertices. assimp renumbers those,
/// so they are found by their coordinates.
std::vector<float> blended_shares(const FbxRecords& records, const FbxObject& geometry,
                                  const FbxObject& skin, std::span<const Vec3f> positions) {
  const std::vector<double> vertices = records.array_in(*geometry.record, "Vertices");
  const std::vector<double> indices = records.array_in(*skin.record, "Indexes");
  const std::vector<double> weights = records.array_in(*skin.record, "BlendWeights");
  const auto key_of = [](Vec3f p) { return std::tuple(p.x, p.y, p.z); };
  std::map<std::tuple<float, float, float>, float> given;
  for (std::size_t i = 0; i < std::min(indices.size(), weights.size()); ++i) {
    if (!(indices[i] >= 0 && 3 * indices[i] + 2 < static_cast<double>(vertices.size()))) continue;
    const double* at = &vertices[3 * static_cast<std::size_t>(indices[i])];
    const Vec3f position = cast<float>(Vec3d{at[0], at[1], at[2]});
    if (weights[i] > 0 && is_finite(position))
      given[key_of(position)] = static_cast<float>(std::min(weights[i], 1.0));
  }
  std::vector<float> shares;
  if (given.empty()) return shares;
  for (const Vec3f position : positions) shares.push_back(given[key_of(position)]);
  return shares;
}

}  // namespace

/// From version 5.4, assimp takes a mesh to have been bound where its node now is.
void restore_fbx_bind_matrices(const FbxObjects& objects, const aiScene& scene) {
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    const FbxObject* geometry = objects.tagged(mesh->mName.C_Str());
    if (geometry == nullptr) continue;
    std::map<const FbxObject*, std::vector<double>> matrices;
    for (const FbxObject* skin : geometry->children("Skin")) {
      for (const FbxObject* cluster : skin->children("Cluster")) {
        for (const FbxObject* joint : cluster->children("Model"))
          matrices[joint] = objects.records().array_in(*cluster->record, "Transform");
      }
    }
    for (aiBone* bone : std::span(mesh->mBones, mesh->mNumBones)) {
      const std::vector<double>& numbers = matrices[objects.tagged(bone->mName.C_Str())];
      for (unsigned i = 0; i < 16 && numbers.size() == 16; ++i)
        bone->mOffsetMatrix[i % 4][i / 4] = static_cast<ai_real>(numbers[i]);
    }
  }
}

void add_fbx_skinning_methods(const FbxObjects& objects, ImportedScene& scene) {
  for (ImportedMesh& mesh : scene.meshes) {
    const FbxObject* geometry = objects.tagged(mesh.name);
    if (geometry == nullptr || mesh.influences == 0) continue;
    for (const FbxObject* skin : geometry->children("Skin")) {
      const FbxRecord* type = skin->record->find("SkinningType");
      if (type == nullptr || type->values.empty()) continue;
      const std::string_view method = objects.records().text(type->values[0]);
      const std::vector<Vec3f>& positions = mesh.arrays.positions;
      if (method == "DualQuaternion") mesh.dual_quaternion_shares.assign(positions.size(), 1);
      if (method == "Blend")
        mesh.dual_quaternion_shares =
            blended_shares(objects.records(), *geometry, *skin, positions);
    }
  }
}

}  // namespace trilume
