// A small mesh keeps neither a GPU nor many cores busy: the time of its build goes in waiting
// between steps. So where there are many, each is built by one thread on the host.

#include <algorithm>

#include "core/cpu/threads.h"
#include "core/host_memory.h"
#include "core/require.h"
#include "spatial/build/scene_bvh.h"

namespace trilume {
namespace {

constexpr Index most_triangles_of_small_mesh = 4096;
constexpr std::size_t fewest_small_meshes = 16;

std::string name_in_scene(std::size_t mesh) { return fmt::format("scene: mesh {}", mesh); }

bool is_small_mesh_on(Device device, const std::shared_ptr<const Mesh>& mesh) {
  return mesh != nullptr && !mesh->triangles.empty() &&
         mesh->triangles.size() <= most_triangles_of_small_mesh &&
         mesh->positions.size() <= 3 * most_triangles_of_small_mesh &&
         mesh->positions.device() == device && mesh->triangles.device() == device;
}

std::shared_ptr<const Mesh> download_geometry(Context& context, const Mesh& mesh, Context& host) {
  auto copied = std::make_shared<Mesh>(Mesh{.positions = {host, mesh.positions.size()},
                                            .origin = mesh.origin,
                                            .triangles = {host, mesh.triangles.size()}});
  copy(context, mesh.positions.view(), copied->positions.view());
  copy(context, mesh.triangles.view(), copied->triangles.view());
  return copied;
}

/// Builds the BVHs of the meshes that `small` names. That of an invalid mesh is left empty.
void build_on_host(Context& context, std::vector<std::shared_ptr<const Mesh>> meshes,
                   const std::vector<std::size_t>& small, std::vector<MeshBvh>& bvhs) {
  const bool is_on_gpu = context.device().is_cuda();
  if (is_on_gpu) {
    Context host = make_host_context(context);
    for (const std::size_t i : small) meshes[i] = download_geometry(context, *meshes[i], host);
    context.synchronize();
  }
  parallel_for(context, std::ssize(small), 8, [&](Index begin, Index end) {
    Context host = make_host_context(context);
    for (Index k = begin; k < end; ++k) {
      try {
        bvhs[small[k]] = build_mesh_bvh(host, *meshes[small[k]], "");
      } catch (const ArgumentError&) {
        continue;
      }
    }
  });
  if (!is_on_gpu) return;
  for (const std::size_t i : small) {
    bvhs[i].nodes = to_device(context, bvhs[i].nodes);
    bvhs[i].corners = to_device(context, bvhs[i].corners);
  }
}

}  // namespace

std::vector<MeshBvh> build_mesh_bvhs(Context& context,
                                     const std::vector<std::shared_ptr<const Mesh>>& meshes) {
  std::vector<std::size_t> small;
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    if (is_small_mesh_on(context.device(), meshes[i])) small.push_back(i);
  }
  std::vector<MeshBvh> bvhs(meshes.size());
  if (small.size() >= fewest_small_meshes) build_on_host(context, meshes, small, bvhs);
  // Invalid meshes are built again here, so that the first of them is always the one named.
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    if (!bvhs[i].nodes.empty()) continue;
    require(meshes[i] != nullptr, "{} is null", name_in_scene(i));
    bvhs[i] = build_mesh_bvh(context, *meshes[i], name_in_scene(i));
  }
  return bvhs;
}

}  // namespace trilume
