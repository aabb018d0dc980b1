#include "render/integrator/surface.h"

#include <set>

#include "trilume/mesh/normals.h"

#include "core/require.h"
#include "spatial/scene_state.h"

namespace trilume {

Surfaces::Surfaces(Context& context, const Scene& scene, bool smooth) {
  // Where some of a model has normals, the rest is flat, as it is in the flattened mesh.
  std::set<std::int32_t> models_with_normals;
  for (std::size_t i = 0; i < scene.meshes().size(); ++i) {
    if (!scene.meshes()[i]->normal_triangles.empty())
      models_with_normals.insert(scene.state().model_of(i));
  }
  std::vector<MeshSurface> surfaces;
  for (const std::shared_ptr<const Mesh>& mesh : scene.meshes()) {
    validate(context, *mesh, fmt::format("render: mesh {}", surfaces.size()));
    MeshSurface surface{.positions = mesh->positions, .triangles = mesh->triangles};
    if (smooth && !models_with_normals.contains(scene.state().model_of(surfaces.size()))) {
      surface.normals = normals_.emplace_back(corner_normals(context, *mesh));
    } else if (smooth && !mesh->normal_triangles.empty()) {
      surface.normals = mesh->normals;
      surface.normal_triangles = mesh->normal_triangles;
    }
    surfaces.push_back(surface);
  }
  meshes_ = to_device(context, surfaces);
}

SurfacesView Surfaces::view(const Scene& scene) const {
  return {meshes_, scene.state().placements};
}

}  // namespace trilume
