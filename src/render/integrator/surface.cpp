#include "render/integrator/surface.h"

#include "trilume/mesh/normals.h"

#include "core/require.h"
#include "spatial/scene_state.h"

namespace trilume {

Surfaces::Surfaces(Context& context, const Scene& scene, bool smooth) {
  std::vector<MeshSurface> surfaces;
  for (const std::shared_ptr<const Mesh>& mesh : scene.meshes()) {
    validate(context, *mesh, fmt::format("render: mesh {}", surfaces.size()));
    MeshSurface surface{.positions = mesh->positions, .triangles = mesh->triangles};
    if (smooth && mesh->normal_triangles.empty()) {
      surface.normals = normals_.emplace_back(corner_normals(context, *mesh));
    } else if (smooth) {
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
