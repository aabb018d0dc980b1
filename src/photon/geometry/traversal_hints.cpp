#include "photon/geometry/traversal_hints.h"

#include <algorithm>

#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "photon/geometry/traversal_hints_kernels.h"
#include "spatial/scene_state.h"

namespace trilume::photon {
namespace {

/// A bounding sphere, in a mesh's coordinates.
struct MeshSphere {
  Vec3d middle;
  double radius;
};

/// Moves a sphere into the scene. A placement may stretch or shrink slightly, and rounding moves
/// the sphere and the triangles. So the radius grows by a margin, or for a `side` of -1 shrinks by
/// it.
BoundingSphere place_sphere(const Scene& scene, const Instance& instance, const MeshSphere& outer,
                            double radius, int side) {
  const Matrix4 pose = placement_matrix(*scene.meshes()[instance.mesh], instance);
  const Vec3d center = transform_point(pose, outer.middle) - scene.origin();
  const double margin =
      0.005 * radius + 0x1p-18 * (length(center) + length(outer.middle) + outer.radius);
  return {cast<float>(center), static_cast<float>(std::max(radius + side * margin, 0.0))};
}

}  // namespace

TraversalHints::TraversalHints(Context& context, const Scene& scene,
                               std::optional<std::int32_t> enclosure) {
  const Bvh& top_level = scene.state().top_level;
  if (top_level.nodes.empty()) return;
  std::vector<MeshSphere> of_meshes;
  for (const std::shared_ptr<const Mesh>& mesh : scene.meshes()) {
    const Vec3d middle = cast<double>(bounds(context, mesh->positions).center());
    of_meshes.push_back(
        {middle, reduce(context, mesh->positions.size(), FarthestVertex{mesh->positions, middle})});
  }
  std::vector<BoundingSphere> spheres;
  for (const Instance& instance : scene.instances()) {
    const MeshSphere& outer = of_meshes[instance.mesh];
    spheres.push_back(place_sphere(scene, instance, outer, outer.radius, 1));
  }
  spheres_ = to_device(context, spheres);

  const std::vector<std::uint32_t> items = to_host(context, top_level.items);
  const auto item = std::ranges::find(items, static_cast<std::uint32_t>(enclosure.value_or(-1)));
  if (item != items.end()) {
    const Instance& instance = scene.instances()[*item];
    const Mesh& mesh = *scene.meshes()[instance.mesh];
    const MeshSphere& outer = of_meshes[instance.mesh];
    const auto nearest = reduce(context, mesh.triangles.size(),
                                NearestTriangle{mesh.positions, mesh.triangles, outer.middle});
    enclosure_item_ = static_cast<std::uint32_t>(item - items.begin());
    hollow_ = place_sphere(scene, instance, outer, std::sqrt(nearest.squared_distance), -1);
  }

  is_alone_ = {context, spheres_.size()};
  with_scene_view(scene, [&]<class SceneView>(const SceneView& plain) {
    if constexpr (has_instances<SceneView>)
      for_each(context, is_alone_.size(), FindIsolatedInstances{view(plain), is_alone_});
  });
}

}  // namespace trilume::photon
