#include "model/graph.h"

#include <numeric>

#include "trilume/model/edit.h"
#include "trilume/model/pose.h"

#include "core/math/quaternion.h"
#include "core/require.h"

namespace trilume {

Matrix4 NodeTransform::matrix() const {
  const Mat3d turn = rotation_of(rotation);
  return affine_matrix({turn.x * scale, turn.y * scale, turn.z * scale}, translation);
}

std::vector<std::int32_t> root_nodes(const Model& model) {
  std::vector<std::int32_t> roots(model.nodes.size());
  std::iota(roots.begin(), roots.end(), 0);
  for (const ModelNode& node : model.nodes) {
    for (const std::int32_t child : node.children) roots[child] = -1;
  }
  std::erase(roots, -1);
  return roots;
}

std::vector<std::int32_t> depth_first(const Model& model, const std::vector<std::int32_t>& roots) {
  std::vector<std::int32_t> order;
  std::vector<std::int32_t> waiting(roots.rbegin(), roots.rend());
  while (!waiting.empty()) {
    const auto& children = model.nodes[order.emplace_back(waiting.back())].children;
    waiting.pop_back();
    waiting.insert(waiting.end(), children.rbegin(), children.rend());
  }
  return order;
}

std::vector<std::int32_t> scene_nodes(const Model& model) {
  return depth_first(model,
                     model.scenes.empty() ? root_nodes(model) : model.scenes[model.scene].nodes);
}

std::vector<Matrix4> world_transforms(const Model& model) {
  require_structure(model, "world_transforms");
  std::vector<Matrix4> world(model.nodes.size());
  for (const std::int32_t index : depth_first(model, root_nodes(model))) {
    world[index] = world[index] * local_transform(model.nodes[index]);
    for (const std::int32_t child : model.nodes[index].children) world[child] = world[index];
  }
  return world;
}

std::optional<double> unit_after(const Matrix4& matrix, std::optional<double> meters_per_unit) {
  if (!meters_per_unit) return std::nullopt;
  for (const Vec3d axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
    if (std::abs(length(transform_vector(matrix, axis)) / *meters_per_unit - 1) > 1e-6)
      return meters_per_unit;
  }
  return 1;
}

void transform(const Matrix4& matrix, Model& model) {
  require(is_finite(matrix) && is_affine(matrix) && !is_singular(matrix),
          "transform: the matrix must be finite and affine, and not singular");
  require_structure(model, "transform");
  if (matrix == Matrix4{}) return;
  model.meters_per_unit = unit_after(matrix, model.meters_per_unit);

  // Scenes may share nodes, and a node has one parent. So the roots that lie in the same scenes get
  // a parent together, which is one parent in all for most models.
  std::vector<std::vector<std::size_t>> scenes_of(model.nodes.size());
  for (std::size_t scene = 0; scene < model.scenes.size(); ++scene) {
    for (const std::int32_t node : model.scenes[scene].nodes) scenes_of[node].push_back(scene);
  }
  std::vector<std::int32_t> roots;
  for (ModelScene& scene : model.scenes) {
    for (const std::int32_t node : std::exchange(scene.nodes, {})) {
      if (&scene == &model.scenes[scenes_of[node].front()]) roots.push_back(node);
    }
  }
  // A skin's joints may lie outside every scene.
  for (const std::int32_t node : root_nodes(model)) {
    if (scenes_of[node].empty()) roots.push_back(node);
  }
  std::map<std::vector<std::size_t>, std::int32_t> parents;
  for (const std::int32_t node : roots) {
    const auto [parent, is_new] = parents.emplace(scenes_of[node], model.nodes.size());
    if (is_new) {
      model.nodes.push_back({.matrix = matrix});
      for (const std::size_t scene : scenes_of[node])
        model.scenes[scene].nodes.push_back(parent->second);
    }
    model.nodes[parent->second].children.push_back(node);
  }
}

}  // namespace trilume
