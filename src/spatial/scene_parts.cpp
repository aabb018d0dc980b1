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

SceneParts parts_of_model(Context& context, const Model& model, const PlacedMeshes& placed) {
  SceneParts parts{.meshes = meshes_to_trace(placed.meshes), .up = model.up};
  // Placements that differ only in their translations share a stretched copy.
  std::map<std::pair<std::int32_t, decltype(Matrix4::rows)>, std::int32_t> copies;
  parts.instances.reserve(placed.placements.size());
  for (const auto& [mesh, node, transform] : placed.placements) {
    if (!is_finite(transform) || suits_an_instance(transform)) {
      parts.instances.push_back({mesh, transform});
      continue;
    }
    const Matrix4 stretch = affine_matrix(linear_part(transform));
    const auto [copy, is_new] = copies.try_emplace({mesh, stretch.rows}, mesh);
    if (is_new && !parts.meshes[mesh]->positions.empty()) {
      const MeshPlacement stretched{mesh, node, stretch};
      copy->second = static_cast<std::int32_t>(parts.meshes.size());
      parts.meshes.push_back(std::make_shared<Mesh>(MERGE(context, model, placed, {&stretched, 1})));
    }
    parts.instances.push_back({copy->second, Matrix4::translation(translation_part(transform))});
  }
  parts.models.resize(parts.meshes.size());
  return parts;
}

}  // namespace trilume
