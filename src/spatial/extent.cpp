#include "spatial/extent.h"

#include <algorithm>

#include "core/parallel/parallel.h"
#include "spatial/extent_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {

constexpr std::size_t max_exact_instances = 64;

double extent_along(Context& context, const Scene& scene, Vec3d direction) {
  double extent = -HUGE_VAL;
  for (const Instance& instance : scene.instances()) {
    const Box3f& box = scene.state().bvhs[instance.mesh].bounds;
    if (box.empty()) continue;
    const Mesh& mesh = *scene.meshes()[instance.mesh];
    const auto placement = Affine<double>::from(placement_matrix(mesh, instance));
    const Vec3d local = placement.transposed_vector(direction);
    double largest =
        dot(maximum(local * cast<double>(box.min), local * cast<double>(box.max)), Vec3d{1, 1, 1});
    const bool along_an_axis = max_component(absolute(local)) == dot(absolute(local), {1, 1, 1});
    if (!along_an_axis && scene.instances().size() <= max_exact_instances) {
      const FindExtent search{mesh.positions, mesh.triangles, local};
      largest = reduce(context, mesh.triangles.size(), search).largest;
    }
    extent = std::max(extent, largest + dot(direction, placement.offset - scene.origin()));
  }
  return extent;
}

double reach_from(Context& context, const Scene& scene, Vec3d center) {
  const Box3d box = scene.bounds();
  if (box.empty()) return 0;
  if (scene.instances().size() > max_exact_instances) {
    return length(maximum(absolute(box.min - center), absolute(box.max - center)));
  }
  double squared = 0;
  for (const Instance& instance : scene.instances()) {
    const Mesh& mesh = *scene.meshes()[instance.mesh];
    const Matrix4 matrix = Matrix4::translation(-center) * placement_matrix(mesh, instance);
    const FindReach search{mesh.positions, mesh.triangles, Affine<double>::from(matrix)};
    squared = std::max(squared, reduce(context, mesh.triangles.size(), search));
  }
  return std::sqrt(squared);
}

}  // namespace trilume
