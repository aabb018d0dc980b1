#include "trilume/spatial/scene.h"

#include <algorithm>

#include "trilume/mesh/measure.h"
#include "trilume/model/pose.h"

#include "core/require.h"
#include "mesh/origin.h"
#include "spatial/cloud/cloud.h"
#include "spatial/extent.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

using detail::SceneState;

void place(Context& context, SceneState& scene, const std::vector<Instance>& instances) {
  static_cast<Layout&>(scene) = lay_out(context, scene.meshes, scene.bvhs, instances);
  if (!scene.models.empty()) scene.bounds = tight_bounds(context, scene, instances);
  scene.moments.top_level = {};
  scene.shells.reset();
}

void warn_of_lines(const Context& context, const std::vector<std::shared_ptr<const Mesh>>& meshes) {
  const auto found = std::ranges::find_if(meshes, [](const auto& mesh) {
    return mesh->triangles.empty() && !mesh->positions.empty() && !is_point_cloud(*mesh);
  });
  if (found == meshes.end()) return;
  context.warn(fmt::format("mesh {} has only lines, which are neither drawn nor found by queries",
                           found - meshes.begin()));
}

std::unique_ptr<SceneState> build_scene(Context& context, SceneParts parts) {
  auto scene = std::make_unique<SceneState>();
  scene->device = context.device();
  static_cast<SceneParts&>(*scene) = std::move(parts);
  scene->bvhs = build_mesh_bvhs(context, scene->meshes);
  scene->has_clouds =
      std::ranges::any_of(scene->meshes, [](const auto& mesh) { return is_point_cloud(*mesh); });
  warn_of_lines(context, scene->meshes);
  scene->mesh_shells.resize(scene->meshes.size());
  scene->moments.meshes.resize(scene->meshes.size());
  place(context, *scene, scene->instances);
  return scene;
}

void refit_mesh(Context& context, SceneState& scene, std::size_t mesh) {
  refit_mesh_bvh(context, *scene.meshes[mesh], fmt::format("refit: mesh {}", mesh),
                 scene.bvhs[mesh]);
  scene.mesh_shells[mesh].reset();
  scene.shells.reset();
  scene.moments.meshes[mesh] = {};
  scene.moments.top_level = {};
}

}  // namespace

void require_scene_on_device(const Context& context, const Scene& scene,
                             std::string_view function) {
  if (scene.device() == context.device()) return;
  throw ArgumentError(fmt::format("{}: the scene is on {}, but the context is on {}", function,
                                  scene.device().name(), context.device().name()));
}

Scene::Scene(Context& context, Mesh mesh)
    : Scene(context, std::vector{std::make_shared<const Mesh>(std::move(mesh))}) {}

Scene::Scene(Context& context, std::vector<std::shared_ptr<const Mesh>> meshes) {
  std::vector<Instance> instances(meshes.size());
  for (std::size_t i = 0; i < meshes.size(); ++i) instances[i].mesh = static_cast<std::int32_t>(i);
  state_ = build_scene(context, {std::move(meshes), std::move(instances)});
}

Scene::Scene(Context& context, std::vector<std::shared_ptr<const Mesh>> meshes,
             std::vector<Instance> instances)
    : state_(build_scene(context, {std::move(meshes), std::move(instances)})) {}

Scene::Scene(Context& context, const Model& model)
    : Scene(context, parts_of_model(context, model, place_meshes(context, model))) {}

Scene::Scene(Context& context, SceneParts&& parts)
    : state_(build_scene(context, std::move(parts))) {}

Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

void Scene::refit(Context& context) {
  require_scene_on_device(context, *this, "refit");
  for (std::size_t mesh = 0; mesh < meshes().size(); ++mesh) refit_mesh(context, *state_, mesh);
  place(context, *state_, instances());
  refit_discs(context, *this, 0, meshes().size());
}

void Scene::refit(Context& context, std::int32_t mesh) {
  require_scene_on_device(context, *this, "refit");
  require(mesh >= 0 && mesh < std::ssize(meshes()), "refit: there is no mesh {}; the scene has {}",
          mesh, meshes().size());
  refit_mesh(context, *state_, mesh);
  place(context, *state_, instances());
  refit_discs(context, *this, mesh, mesh + 1);
}

void Scene::refit(Context& context, Mesh& mesh, View<const Vec3f> positions) {
  require_scene_on_device(context, *this, "refit");
  require(std::ranges::any_of(meshes(), [&](const auto& own) { return own.get() == &mesh; }),
          "refit: the mesh is not one of the scene's");
  RowCheck{context, "refit", "the mesh", mesh.positions.size()}.require_all(positions, "positions");
  const auto move_to = [&](View<const Vec3f> values) {
    if (values.data() != mesh.positions.data()) copy(context, values, mesh.positions.view());
    // A mesh can be in the list twice.
    for (std::size_t i = 0; i < meshes().size(); ++i) {
      if (meshes()[i].get() == &mesh) refit_mesh(context, *state_, i);
    }
    place(context, *state_, instances());
    for (std::size_t i = 0; i < meshes().size(); ++i) {
      if (meshes()[i].get() == &mesh) refit_discs(context, *this, i, i + 1);
    }
  };
  const Buffer<Vec3f> before = to_device(context, mesh.positions);
  try {
    move_to(positions);
  } catch (const ArgumentError&) {
    move_to(before);
    throw;
  }
}

void Scene::refit(Context& context, Mesh& mesh, View<const Vec3d> coordinates) {
  require_on_device(context, coordinates, "refit", "coordinates");
  Buffer<Vec3f> positions(context, coordinates.size());
  subtract_origin(context, coordinates, mesh.origin, positions);
  refit(context, mesh, positions);
}

void Scene::set_transforms(Context& context, const std::vector<Matrix4>& transforms) {
  require_scene_on_device(context, *this, "set_transforms");
  require(transforms.size() == instances().size(),
          "set_transforms: transforms has {} rows, but there are {} instances", transforms.size(),
          instances().size());
  std::vector<Instance> moved = instances();
  for (std::size_t i = 0; i < moved.size(); ++i) moved[i].transform = transforms[i];
  if (state_->discs) state_->discs->scene.set_transforms(context, transforms);
  place(context, *state_, moved);
  state_->instances = std::move(moved);
}

Device Scene::device() const { return state_->device; }
const std::vector<std::shared_ptr<const Mesh>>& Scene::meshes() const { return state_->meshes; }
const std::vector<Instance>& Scene::instances() const { return state_->instances; }
Box3d Scene::bounds() const { return state_->bounds; }
Vec3d Scene::origin() const { return state_->origin; }
bool Scene::needs_float64() const { return origin() != Vec3d{} || state_->has_far_instances; }

Index Scene::triangle_count() const {
  Index count = 0;
  for (const Instance& instance : instances()) count += meshes()[instance.mesh]->triangles.size();
  return count;
}

std::size_t Scene::size_bytes() const {
  std::size_t bytes = state_->placements.size_bytes() + state_->top_level.nodes.size_bytes() +
                      state_->top_level.items.size_bytes() + state_->frames.size_bytes();
  for (const MeshBvh& bvh : state_->bvhs) {
    bytes += bvh.nodes.size_bytes() + bvh.corners.size_bytes();
  }
  return bytes;
}

}  // namespace trilume
