#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "trilume/spatial/scene.h"

#include "spatial/build/scene_bvh.h"
#include "spatial/ray/traverse.h"
#include "spatial/sign/winding.h"

namespace trilume {

struct MeshShells;
struct SceneShells;

namespace detail {

struct SceneState : Layout {
  Device device;
  std::vector<std::shared_ptr<const Mesh>> meshes;
  /// The bottom-level BVH of each mesh.
  std::vector<MeshBvh> bvhs;
  std::vector<Instance> instances;

  // The data that only the sign rules need is made on first use, under the lock, and dropped when
  // its mesh moves.
  mutable std::mutex lock;
  mutable std::vector<std::shared_ptr<const MeshShells>> mesh_shells;
  mutable std::shared_ptr<const SceneShells> shells;
  mutable SceneMoments moments;
};

}  // namespace detail

/// Calls `work` with the cheapest view that shows the whole scene, in one of its layouts.
template <class Work>
void with_scene_view(const Scene& scene, const Layout& layout, const Work& work) {
  const detail::SceneState& state = scene.state();
  if (layout.top_level.nodes.empty()) {
    work(state.bvhs[state.instances[0].mesh].view());
  } else {
    work(layout.instances_view());
  }
}

template <class Work>
void with_scene_view(const Scene& scene, const Work& work) {
  with_scene_view(scene, scene.state(), work);
}

/// Throws ArgumentError unless the scene is on the context's device.
void require_scene_on_device(const Context& context, const Scene& scene, std::string_view function);

}  // namespace trilume
