#include "spatial/sign/scene_shells.h"

#include <algorithm>

#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "spatial/scene_state.h"
#include "spatial/sign/scene_shells_kernels.h"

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

constexpr Index most_merged_triangles = max_mesh_elements / 3;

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

/// Whether float32 keeps an instance's detail in the scene's coordinates. A model's flattened mesh
/// would have had no more, so less is asked for a model.
bool keeps_detail(const detail::SceneState& scene, const Instance& instance) {
  const Box3f box = scene.bvhs[instance.mesh].bounds;
  if (box.empty()) return false;
  const Affine<double> transform = transform_to_scene(scene, instance);
  return length(transform.point(cast<double>(box.center()))) <
         (scene.models.empty() ? 0x1p10 : 0x1p16) *
             length(transform.vector(cast<double>(box.size())));
}

/// Flags the instances whose signs could depend on a neighbour: an open one beside another, and
/// those that could be a cavity or hold one. `is_open` says which meshes count as open.
std::vector<std::uint8_t> find_dependent(Context& context, const detail::SceneState& scene,
                                         bool MeshShells::* is_open) {
  enum Flag : std::uint8_t { any = 1, open = 2, inverted = 4 };
  std::vector<std::size_t> instances;
  std::vector<Box3f> boxes;
  std::vector<std::uint8_t> flags;
  std::vector<std::uint8_t> wanted;
  for (std::size_t i = 0; i < scene.instances.size(); ++i) {
    const Instance& one = scene.instances[i];
    if (!keeps_detail(scene, one)) continue;
    const MeshShells& shells = shells_of_mesh(context, scene, one.mesh);
    const Box3d exact = placed_box(scene.bvhs[one.mesh].bounds, transform_to_scene(scene, one));
    const Box3f box{cast<float>(exact.min), cast<float>(exact.max)};
    // Cracks are joined across an eighth of the size of each piece.
    const float gap = shells.*is_open ? length(box.size()) / 16 : 0;
    instances.push_back(i);
    boxes.push_back(grown_box(box, gap + rounding_in(box)));
    const int if_open = shells.*is_open ? open : 0;
    flags.push_back(
        static_cast<std::uint8_t>(if_open | any | (shells.has_inverted_part ? inverted : 0)));
    wanted.push_back(
        static_cast<std::uint8_t>(if_open | (shells.has_inverted_part ? any : inverted)));
  }
  const Bvh bvh = build_bvh(context, to_device(context, boxes));
  Buffer<std::uint8_t> found(context, std::ssize(boxes));
  for_each(context, found.size(),
           FindNeighbours{bvh.nodes.data(), bvh.items, to_device(context, boxes),
                          to_device(context, flags), to_device(context, wanted), found});
  std::vector<std::uint8_t> is_dependent(scene.instances.size());
  const std::vector<std::uint8_t> has_neighbour = to_host(context, found);
  for (std::size_t k = 0; k < instances.size(); ++k) is_dependent[instances[k]] = has_neighbour[k];
  return is_dependent;
}

Index count_flagged_triangles(const detail::SceneState& scene,
                              const std::vector<std::uint8_t>& flags) {
  Index count = 0;
  for (std::size_t i = 0; i < flags.size(); ++i)
    count += flags[i] * scene.bvhs[scene.instances[i].mesh].triangles;
  return count;
}

/// Flags the instances to merge, which may be none. The merged mesh is never much larger than the
/// scene, unless a model needs that to get the signs of its flattened mesh.
std::vector<std::uint8_t> choose_merged(Context& context, const detail::SceneState& scene) {
  const bool has_models = !scene.models.empty();
  Index allowed = 1 << 20;
  for (const MeshBvh& bvh : scene.bvhs) allowed += bvh.triangles;
  std::vector<std::uint8_t> flags = find_dependent(
      context, scene, has_models ? &MeshShells::is_partly_open : &MeshShells::is_mostly_open);
  if (count_flagged_triangles(scene, flags) <= std::min(allowed, most_merged_triangles))
    return flags;
  if (!has_models) return {};
  flags = find_dependent(context, scene, &MeshShells::is_mostly_open);
  const Index count = count_flagged_triangles(scene, flags);
  require(count <= most_merged_triangles,
          "sign: the instances that may close each other have {} triangles, and the limit is {}; "
          "use the rule winding",
          count, most_merged_triangles);
  return flags;
}

Mesh merge_instances(Context& context, const detail::SceneState& scene,
                     const std::vector<std::uint8_t>& is_merged) {
  struct HostMesh {
    std::vector<Vec3f> positions;
    std::vector<Vec3i> triangles;
  };
  std::vector<HostMesh> sources(scene.meshes.size());
  const Index triangles = count_flagged_triangles(scene, is_merged);
  const Reservation room =
      HostMemory(context).reserve(triangles, 3 * sizeof(Vec3f) + sizeof(Vec3i));
  HostMesh all;
  all.positions.reserve(3 * triangles);
  all.triangles.reserve(triangles);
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
  if (std::ranges::count(is_merged, 1) == 0) return result;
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
