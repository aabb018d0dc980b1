#include "spatial/scene_parts.h"

#include <algorithm>
#include <map>

#include "trilume/model/pose.h"

#include "core/math/mat3.h"
#include "model/merge.h"
#include "spatial/build/scene_bvh.h"

namespace trilume {
namespace {

/// As in the flattened mesh, points and lines are left out if there are faces.
std::vector<std::shared_ptr<const Mesh>> meshes_to_trace(
    std::vector<std::shared_ptr<const Mesh>> meshes) {
  const auto has_no_faces = [](const auto& mesh) { return mesh->triangles.empty(); };
  if (!std::ranges::all_of(meshes, has_no_faces))
    std::ranges::replace_if(meshes, has_no_faces, std::make_shared<const Mesh>());
  return meshes;
}

}  // namespace

std::shared_ptr<const Mesh> merge_piece(Context& context, const Model& model,
                                        const PlacedMeshes& placed,
                                        std::span<const MeshPlacement> placements) {
  auto piece = std::make_shared<Mesh>(merge_meshes(context, model, placed, placements));
  // There can be thousands of pieces, so each keeps only the materials of its own triangles.
  const std::vector<Material> all = std::exchange(piece->materials, {});
  piece->segment_materials.clear();
  piece->point_materials.clear();
  std::map<std::int32_t, std::int32_t> numbers;
  for (Part& part : piece->parts) {
    if (part.material < 0) continue;
    const auto [number, is_new] = numbers.emplace(part.material, numbers.size());
    if (is_new) piece->materials.push_back(all[part.material]);
    part.material = number->second;
  }
  return piece;
}

SceneParts parts_of_model(Context& context, const Model& model, const PlacedMeshes& placed) {
  SceneParts parts{.meshes = meshes_to_trace(placed.meshes), .up = model.up};
  // Placements that differ only in their translations share a stretched copy.
  std::map<std::pair<std::int32_t, decltype(Matrix4::rows)>, std::int32_t> copies;
  parts.instances.reserve(placed.placements.size());
  for (const auto& [mesh, node, transform] : placed.placements) {
    if (suits_an_instance(transform)) {
      parts.instances.push_back({mesh, transform});
      continue;
    }
    const Matrix4 stretch = affine_matrix(linear_part(transform));
    const auto [copy, is_new] = copies.try_emplace({mesh, stretch.rows}, mesh);
    if (is_new && !parts.meshes[mesh]->positions.empty()) {
      const MeshPlacement stretched{mesh, node, stretch};
      copy->second = static_cast<std::int32_t>(parts.meshes.size());
      parts.meshes.push_back(merge_piece(context, model, placed, {&stretched, 1}));
    }
    parts.instances.push_back({copy->second, Matrix4::translation(translation_part(transform))});
  }
  parts.models.resize(parts.meshes.size());
  return parts;
}

void append_model(SceneParts& all, const SceneParts& model, std::int32_t number) {
  const auto first_mesh = static_cast<std::int32_t>(all.meshes.size());
  all.meshes.insert(all.meshes.end(), model.meshes.begin(), model.meshes.end());
  all.models.resize(all.meshes.size(), number);
  if (!all.up) all.up = model.up;
  for (const auto& [mesh, transform] : model.instances)
    all.instances.push_back({first_mesh + mesh, transform});
}

}  // namespace trilume
