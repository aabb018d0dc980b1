#include "spatial/sign/scene_shells.h"

#include <algorithm>

#include "mesh/arrays.h"
#include "spatial/scene_state.h"

namespace trilume {

/// What the `shells` rule keeps for one placing of a scene's instances.
struct SceneShells {
  SceneShellsView view;
  Buffer<ShellsView> meshes;
  Buffer<std::uint8_t> is_merged;
  MeshBvh merged_bvh;
  MeshShells merged;
};

namespace {

/// The caller holds the scene's lock.
const MeshShells& shells_of_mesh(Context& context, const detail::SceneState& scene,
                                 std::size_t mesh) {
  std::shared_ptr<const MeshShells>& kept = scene.mesh_shells[mesh];
  if (!kept) {
    kept = std::make_shared<const MeshShells>(
        prepare_mesh_shells(context, *scene.meshes[mesh], scene.bvhs[mesh]));
  }
  return *kept;
}

/// Returns the transform from an instance's `positions` to coordinates relative to the scene's
/// origin.
Affine<double> transform_to_scene(const detail::SceneState& scene, const Instance& instance) {
  auto transform = Affine<double>::from(placement_matrix(*scene.meshes[instance.mesh], instance));
  transform.offset = transform.offset - scene.origin;
  return transform;
}

/// Whether float32 keeps an instance's detail in the scene's coordinates.
bool keeps_detail(const detail::SceneState& scene, const Instance& instance) {
  const Box3f box = scene.bvhs[instance.mesh].bounds;
  if (box.empty()) return false;
  const Affine<double> transform = transform_to_scene(scene, instance);
  return length(transform.point(cast<double>(box.center()))) <
         1024 * length(transform.vector(cast<double>(box.size())));
}

/// Flags the instances to merge. It returns no flags if there is nothing to merge, or if the merged
/// mesh would be much larger than the scene.
std::vector<std::uint8_t> choose_merged(Context& context, const detail::SceneState& scene) {
  const auto shells_of = [&](const Instance& instance) -> const MeshShells& {
    return shells_of_mesh(context, scene, instance.mesh);
  };
  const bool may_nest = std::ranges::any_of(
      scene.instances, [&](const Instance& one) { return shells_of(one).has_inverted_part; });
  std::vector<std::uint8_t> flags;
  flags.reserve(scene.instances.size());
  Index placed = 0;
  for (const Instance& one : scene.instances) {
    const bool is_merged = (may_nest || shells_of(one).is_mostly_open) && keeps_detail(scene, one);
    flags.push_back(is_merged ? 1 : 0);
    if (is_merged) placed += scene.bvhs[one.mesh].triangles;
  }
  Index allowed = 1 << 20;
  for (const MeshBvh& bvh : scene.bvhs) allowed += bvh.triangles;
  if (std::ranges::count(flags, 1) < 2 || placed > std::min(allowed, max_mesh_elements / 3))
    return {};
  return flags;
}

Mesh merge_instances(Context& context, const detail::SceneState& scene,
                     const std::vector<std::uint8_t>& is_merged) {
  struct HostMesh {
    std::vector<Vec3f> positions;
    std::vector<Vec3i> triangles;
  };
  std::vector<HostMesh> sources(scene.meshes.size());
  HostMesh all;
  for (std::size_t i = 0; i < is_merged.size(); ++i) {
    if (is_merged[i] == 0) continue;
    const Instance& instance = scene.instances[i];
    const Mesh& mesh = *scene.meshes[instance.mesh];
    HostMesh& source = sources[instance.mesh];
    if (source.triangles.empty()) {
      require_geometry(context, mesh, "sign");
      source = {to_host(context, mesh.positions), to_host(context, mesh.triangles)};
    }
    const Affine<double> transform = transform_to_scene(scene, instance);
    const bool is_mirrored = determinant(transform) < 0;
    for (const Vec3i t : source.triangles) {
      const auto first = static_cast<std::int32_t>(all.positions.size());
      for (const std::int32_t corner : {t.x, is_mirrored ? t.z : t.y, is_mirrored ? t.y : t.z})
        all.positions.push_back(
            cast<float>(transform.point(cast<double>(source.positions[corner]))));
      all.triangles.push_back({first, first + 1, first + 2});
    }
  }
  Mesh merged;
  merged.positions = to_device(context, all.positions);
  merged.triangles = to_device(context, all.triangles);
  return merged;
}

SceneShells place_shells(Context& context, const detail::SceneState& scene) {
  std::vector<ShellsView> views(scene.meshes.size());
  for (const Instance& one : scene.instances)
    views[one.mesh] = shells_of_mesh(context, scene, one.mesh).view(scene.bvhs[one.mesh]);
  SceneShells result;
  if (scene.top_level.nodes.empty()) {
    result.view.whole = views[scene.instances[0].mesh];
    return result;
  }
  result.meshes = to_device(context, views);
  result.view.meshes = result.meshes.data();
  const std::vector<std::uint8_t> is_merged = choose_merged(context, scene);
  if (is_merged.empty()) return result;
  const Mesh merged = merge_instances(context, scene, is_merged);
  result.merged_bvh = build_mesh_bvh(context, merged, "sign");
  result.merged = prepare_mesh_shells(context, merged, result.merged_bvh);
  result.is_merged = to_device(context, is_merged);
  result.view.whole = result.merged.view(result.merged_bvh);
  result.view.is_merged = result.is_merged.data();
  return result;
}

}  // namespace

bool crossings_suffice(Context& context, const Scene& scene) {
  const detail::SceneState& state = scene.state();
  const std::scoped_lock lock(state.lock.get());
  return std::ranges::all_of(state.instances, [&](const Instance& one) {
    const MeshShells& shells = shells_of_mesh(context, state, one.mesh);
    return shells.is_clean || (shells.is_inverted_shell && state.instances.size() == 1);
  });
}

SceneShellsView prepare_shells(Context& context, const Scene& scene) {
  const detail::SceneState& state = scene.state();
  const std::scoped_lock lock(state.lock.get());
  if (!state.shells)
    state.shells = std::make_shared<const SceneShells>(place_shells(context, state));
  return state.shells->view;
}

}  // namespace trilume
