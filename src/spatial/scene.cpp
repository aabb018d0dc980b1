#include "trilume/spatial/scene.h"

#include <algorithm>
#include <cfloat>

#include "core/parallel.h"
#include "core/require.h"
#include "mesh/checks.h"
#include "mesh/index_fields.h"
#include "mesh/origin.h"
#include "spatial/scene_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

using detail::MeshTree;
using detail::SceneState;

MeshTree build_mesh_tree(Context& context, const Mesh& mesh) {
  const Index count = mesh.triangles.size();
  Buffer<Box3f> boxes(context, count);
  for_each(context, count, BoxTriangles{mesh.positions, mesh.triangles, boxes});
  Tree tree = build_tree(context, std::move(boxes));
  Buffer<TreeCorner> corners(context, 3 * count);
  for_each(context, corners.size(),
           GatherCorners{mesh.positions, index_fields(mesh.triangles), tree.items, corners});
  return {std::move(tree.nodes), std::move(corners), tree.bounds};
}

void require_instances(const SceneState& scene) {
  require(std::ssize(scene.instances) <= max_mesh_elements, "scene: the limit is {} instances",
          max_mesh_elements);
  for (std::size_t i = 0; i < scene.instances.size(); ++i) {
    const auto& [mesh, transform] = scene.instances[i];
    require(mesh >= 0 && mesh < std::ssize(scene.meshes),
            "scene: instance {} names mesh {}, but there are {}", i, mesh, scene.meshes.size());
    require(is_finite(transform), "scene: the transform of instance {} is not finite", i);
    require(is_affine(transform), "scene: the transform of instance {} must end in 0, 0, 0, 1", i);
    require(!is_singular(transform), "scene: the transform of instance {} is singular", i);
  }
}

Box3d placed_box(const SceneState& scene, const Instance& instance) {
  const Box3f& box = scene.trees[instance.mesh].bounds;
  const Matrix4 matrix = placement_matrix(scene, instance);
  Box3d placed;
  for (int k = 0; k < 8 && !box.empty(); ++k) {
    const Vec3f corner{(k & 1 ? box.max : box.min).x, (k & 2 ? box.max : box.min).y,
                       (k & 4 ? box.max : box.min).z};
    placed = merged(placed, transform_point(matrix, cast<double>(corner)));
  }
  return placed;
}

/// The most that a matrix stretches any vector, measured by its largest component.
double stretch(const Affine<double>& m) {
  const Vec3d ones{1, 1, 1};
  return std::max({dot(absolute(m.x), ones), dot(absolute(m.y), ones), dot(absolute(m.z), ones)});
}

/// Fills `placements`, and builds the upper tree when `with_tree` is set.
void place_instances(Context& context, SceneState& scene, bool with_tree) {
  std::vector<Placement> placements;
  std::vector<Box3f> boxes;
  std::vector<std::uint32_t> boxed_instances;
  for (const Instance& instance : scene.instances) {
    const auto index = static_cast<std::uint32_t>(placements.size());
    const Matrix4 matrix = Matrix4::translation(-scene.origin) * placement_matrix(scene, instance);
    Matrix4 linear = matrix;
    for (int row = 0; row < 3; ++row) linear.rows[row][3] = 0;
    const Matrix4 inverse = affine_inverse(linear);
    const auto forward = Affine<double>::from(matrix);
    const double shrink = stretch(Affine<double>::from(inverse));
    require(std::max({stretch(forward), shrink, max_component(absolute(forward.offset))}) <= 1e30,
            "scene: the transform of instance {} is beyond the range of float32", index);
    placements.push_back({Affine<float>::from(matrix), Affine<float>::from(inverse),
                          scene.trees[instance.mesh].view(), instance.mesh});

    const Box3d box = placed_box(scene, instance);
    if (box.empty() || !with_tree) continue;
    const double slack = 2 * box_slack * stretch(forward) * shrink;
    scene.upper_slack = std::max(scene.upper_slack, static_cast<float>(slack));
    // The errors that grow with the instance's offset; traversal pads for those of the ray.
    const Box3d local{box.min - scene.origin, box.max - scene.origin};
    const double reach = max_component(maximum(absolute(local.min), absolute(local.max)));
    require(reach <= max_scene_coordinate,
            "scene: instance {} reaches {}, and rays can be traced only up to {}", index, reach,
            max_scene_coordinate);
    const double pad = std::min(slack, 1.0) * (reach + max_component(absolute(forward.offset)));
    boxes.push_back({cast<float>(local.min - Vec3d{pad, pad, pad}),
                     cast<float>(local.max + Vec3d{pad, pad, pad})});
    boxed_instances.push_back(index);
  }
  scene.placements = to_device(context, placements);
  if (!with_tree) return;
  scene.upper = build_tree(context, to_device(context, boxes), {.pair_items = false});
  for_each(context, scene.upper.items.size(),
           LookUpItems{to_device(context, boxed_instances), scene.upper.items});
}

std::unique_ptr<SceneState> build_scene(Context& context,
                                        std::vector<std::shared_ptr<const Mesh>> meshes,
                                        std::vector<Instance> instances) {
  auto scene = std::make_unique<SceneState>();
  scene->device = context.device();
  scene->meshes = std::move(meshes);
  scene->instances = std::move(instances);
  require_instances(*scene);
  for (const std::shared_ptr<const Mesh>& mesh : scene->meshes) {
    const std::string name = fmt::format("scene: mesh {}", scene->trees.size());
    require(mesh != nullptr, "{} is null", name);
    require_geometry(context, *mesh, name);
    scene->trees.push_back(build_mesh_tree(context, *mesh));
  }
  for (const Instance& instance : scene->instances) {
    scene->bounds = merged(scene->bounds, placed_box(*scene, instance));
  }
  const bool in_place = scene->instances.size() == 1 && scene->instances[0].transform == Matrix4{};
  scene->origin =
      in_place ? scene->meshes[scene->instances[0].mesh]->origin : choose_origin(scene->bounds);
  place_instances(context, *scene, !in_place);
  return scene;
}

}  // namespace

Matrix4 placement_matrix(const SceneState& scene, const Instance& instance) {
  return instance.transform * Matrix4::translation(scene.meshes[instance.mesh]->origin);
}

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
  state_ = build_scene(context, std::move(meshes), std::move(instances));
}

Scene::Scene(Context& context, std::vector<std::shared_ptr<const Mesh>> meshes,
             std::vector<Instance> instances)
    : state_(build_scene(context, std::move(meshes), std::move(instances))) {}

Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

Device Scene::device() const { return state_->device; }
const std::vector<std::shared_ptr<const Mesh>>& Scene::meshes() const { return state_->meshes; }
const std::vector<Instance>& Scene::instances() const { return state_->instances; }
Box3d Scene::bounds() const { return state_->bounds; }
Vec3d Scene::origin() const { return state_->origin; }

Index Scene::triangle_count() const {
  Index count = 0;
  for (const Instance& instance : instances()) count += meshes()[instance.mesh]->triangles.size();
  return count;
}

std::size_t Scene::size_bytes() const {
  std::size_t bytes = state_->placements.size_bytes() + state_->upper.nodes.size_bytes() +
                      state_->upper.items.size_bytes();
  for (const MeshTree& tree : state_->trees) {
    bytes += tree.nodes.size_bytes() + tree.corners.size_bytes();
  }
  return bytes;
}

}  // namespace trilume
