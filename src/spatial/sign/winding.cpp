#include "spatial/sign/winding.h"

#include "core/parallel/parallel.h"
#include "spatial/scene_state.h"
#include "spatial/sign/winding_kernels.h"

namespace trilume {
namespace {

/// Waits for the result, because another context may use it next.
template <class SceneView>
Buffer<Moment> sum_moments(Context& context, const Bvh& bvh, const SceneView& view,
                           const Moment* const* meshes) {
  Buffer<Moment> moments(context, bvh.nodes.size());
  for_each_level_upward(bvh, [&](Index first, Index count) {
    for_each(context, count, SumMoments<SceneView>{view, meshes, first, moments});
  });
  context.synchronize();
  return moments;
}

}  // namespace

MomentsView prepare_moments(Context& context, const Scene& scene) {
  const detail::SceneState& state = scene.state();
  const std::scoped_lock lock(state.lock.get());
  SceneMoments& moments = state.moments;
  std::vector<const Moment*> starts;
  for (const MeshBvh& bvh : state.bvhs) {
    std::unique_ptr<Buffer<Moment>>& own = moments.meshes[starts.size()];
    if (!own)
      own = std::make_unique<Buffer<Moment>>(sum_moments(context, bvh, bvh.view(), nullptr));
    starts.push_back(own->data());
  }
  MomentsView result{};
  with_scene_view(scene, [&]<class SceneView>(const SceneView& view) {
    if constexpr (has_instances<SceneView>) {
      if (!moments.top_level) {
        auto top = std::make_unique<SceneMoments::TopLevel>();
        top->mesh_starts = to_device(context, starts);
        top->moments = sum_moments(context, state.top_level, view, top->mesh_starts.data());
        moments.top_level = std::move(top);
      }
      result = {moments.top_level->moments.data(), moments.top_level->mesh_starts.data()};
    } else {
      result.top = starts[state.instances[0].mesh];
    }
  });
  return result;
}

}  // namespace trilume
