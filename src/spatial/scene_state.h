#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "trilume/spatial/scene.h"

#include "spatial/traverse.h"
#include "spatial/tree.h"

namespace trilume {
namespace detail {

struct MeshTree {
  Buffer<WideNode> nodes;
  Buffer<TreeCorner> corners;
  /// Of the triangles, relative to the mesh's origin.
  Box3f bounds;

  MeshView view() const { return {nodes.data(), corners.data()}; }
};

struct SceneState {
  Device device;
  std::vector<std::shared_ptr<const Mesh>> meshes;
  std::vector<Instance> instances;
  Box3d bounds;
  Vec3d origin{};

  /// One for each mesh.
  std::vector<MeshTree> trees;
  /// One for each instance.
  Buffer<Placement> placements;
  /// Has no nodes when the scene is one mesh, where it stands.
  Tree upper;
  float upper_slack = box_slack;
};

}  // namespace detail

/// Calls `work` with the cheapest view that shows the whole scene.
template <class Work>
void with_scene_view(const Scene& scene, const Work& work) {
  const detail::SceneState& state = scene.state();
  if (state.upper.nodes.empty()) {
    work(state.trees[state.instances[0].mesh].view());
  } else {
    work(InstancesView{state.upper.nodes.data(), state.upper.items.data(), state.placements.data(),
                       state.upper_slack});
  }
}

/// Throws ArgumentError unless the scene is on the context's device.
void require_scene_on_device(const Context& context, const Scene& scene, std::string_view function);

/// From an instance's `positions` to the coordinates of the scene's files.
Matrix4 placement_matrix(const detail::SceneState& scene, const Instance& instance);

}  // namespace trilume
