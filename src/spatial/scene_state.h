#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "trilume/spatial/scene.h"

#include "core/cpu/per_process.h"
#include "spatial/build/scene_bvh.h"
#include "spatial/ray/traverse.h"
#include "spatial/scene_parts.h"
#include "spatial/sign/winding.h"

namespace trilume {

struct MeshShells;
struct SceneShells;

/// A scene with discs in place of another's clouds; see "spatial/cloud/cloud.h".
struct DiscScene {
  /// These are null for the meshes that are not clouds.
  std::vector<std::shared_ptr<Mesh>> meshes;
  Scene scene;
};

namespace detail {

struct SceneState : Layout, SceneParts {
  Device device;
  /// The bottom-level BVH of each mesh.
  std::vector<MeshBvh> bvhs;
  bool has_clouds = false;

  // The data that only signs and clouds need is made on first use, under the lock. A forked child
  // has a new lock, so each part is put in place whole, by setting a pointer.
  PerProcess<std::mutex> lock;
  mutable std::unique_ptr<DiscScene> discs;
  /// This and what follows are dropped when their mesh moves.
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
