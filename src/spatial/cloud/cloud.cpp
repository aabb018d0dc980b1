#include "spatial/cloud/cloud.h"

#include <algorithm>
#include <cfloat>

#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "spatial/cloud/cloud_kernels.h"
#include "spatial/cloud/discs.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

/// Whether a cloud's points all lie in one place, which leaves their discs with no size.
bool is_one_point(const detail::SceneState& scene, std::size_t mesh) {
  return scene.bvhs[mesh].bounds.min == scene.bvhs[mesh].bounds.max;
}

Mesh discs_of(Context& context, const detail::SceneState& scene, std::size_t mesh) {
  return fit_discs(context, *scene.meshes[mesh],
                   is_one_point(scene, mesh) ? std::optional<double>(FLT_MIN) : std::nullopt);
}

std::unique_ptr<DiscScene> make_disc_scene(Context& context, const detail::SceneState& scene) {
  SceneParts parts = static_cast<const SceneParts&>(scene);
  std::vector<std::shared_ptr<const Mesh>>& meshes = parts.meshes;
  std::vector<std::shared_ptr<Mesh>> discs(meshes.size());
  std::size_t single_points = 0;
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    if (!is_point_cloud(*meshes[i])) {
      // Lines have had their warning.
      if (meshes[i]->triangles.empty())
        meshes[i] = std::make_shared<Mesh>(Mesh{.up = meshes[i]->up});
      continue;
    }
    meshes[i] = discs[i] = std::make_shared<Mesh>(discs_of(context, scene, i));
    single_points += is_one_point(scene, i) ? 1 : 0;
  }
  if (single_points > 0) {
    const std::string message =
        "a cloud of a single point has no size for rays and pictures; make surfels of it, with a "
        "radius";
    require(single_points < meshes.size(), "scene: {}", message);
    context.warn(message);
  }
  auto made =
      std::make_unique<DiscScene>(DiscScene{std::move(discs), Scene(context, std::move(parts))});
  context.synchronize();  // another context may use it next
  return made;
}

}  // namespace

Buffer<Vec3i> point_triangles(Context& context, const Mesh& mesh) {
  if (!is_point_cloud(mesh)) return {};
  Buffer<Vec3i> triangles(context, mesh.positions.size());
  for_each(context, triangles.size(), MakePointTriangles{triangles});
  return triangles;
}

const Scene& with_discs(Context& context, const Scene& scene) {
  const detail::SceneState& state = scene.state();
  // The caller goes on to refuse a scene that is on another device.
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): no caller passes a temporary.
  if (!state.has_clouds || scene.device() != context.device()) return scene;
  const std::scoped_lock lock(state.lock.get());
  if (!state.discs) state.discs = make_disc_scene(context, state);
  return state.discs->scene;
}

void refit_discs(Context& context, const Scene& scene, std::size_t first, std::size_t end) {
  const detail::SceneState& state = scene.state();
  if (!state.discs) return;
  for (std::size_t i = first; i < end; ++i) {
    if (!state.discs->meshes[i]) continue;
    // A renderer holds views of these arrays, so they stay where they are.
    Mesh& kept = *state.discs->meshes[i];
    const Mesh moved = discs_of(context, state, i);
    copy(context, moved.positions.view(), kept.positions.view());
    copy(context, moved.normals.view(), kept.normals.view());
    copy(context, moved.colors.view(), kept.colors.view());
  }
  if (end - first == 1) return state.discs->scene.refit(context, static_cast<std::int32_t>(first));
  state.discs->scene.refit(context);
}

void require_faces_for_signs(const Scene& scene) {
  require(!scene.state().has_clouds || scene.triangle_count() > 0,
          "a point cloud has no inside, so its distances have no sign");
}

}  // namespace trilume
