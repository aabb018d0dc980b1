#include "trilume/spatial/models.h"

#include "trilume/model/pose.h"

#include "spatial/extent.h"
#include "spatial/scene_parts.h"

namespace trilume {

Box3d bounds(Context& context, const Model& model) {
  const PlacedMeshes placed = place_meshes(context, model);
  SceneParts parts{placed.meshes};
  for (const MeshPlacement& one : placed.placements)
    parts.instances.push_back({one.mesh, one.transform});
  return tight_bounds(context, parts, CountedPoints::all_positions);
}

Scene make_scene(Context& context, const std::vector<Model>& models) {
  SceneParts all;
  for (std::int32_t i = 0; i < std::ssize(models); ++i)
    append_model(all, parts_of_model(context, models[i], place_meshes(context, models[i])), i);
  return {context, std::move(all)};
}

}  // namespace trilume
