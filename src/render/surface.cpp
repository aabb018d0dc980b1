#include "render/surface.h"

#include <array>

#include "trilume/mesh/normals.h"

#include "core/require.h"
#include "mesh/checks.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

/// The sRGB colours of meshes that have none, in turn.
constexpr std::array<Vec3f, 5> clays{{{0.87f, 0.60f, 0.44f},
                                      {0.45f, 0.63f, 0.80f},
                                      {0.56f, 0.73f, 0.52f},
                                      {0.89f, 0.77f, 0.42f},
                                      {0.69f, 0.56f, 0.78f}}};

std::vector<ColorRun> color_runs(const Mesh& mesh, Vec3f clay) {
  std::vector<ColorRun> runs{{0, srgb_to_linear(clay)}};
  for (const Part& part : mesh.parts) {
    // Beside a texture, which is not drawn, exporters write black or white as the colour.
    const Material* material = part.material < 0 ? nullptr : &mesh.materials[part.material];
    const bool colored = material != nullptr && material->defined && material->texture.empty() &&
                         !material->embedded_texture && is_finite(material->color);
    runs.push_back({static_cast<std::int32_t>(part.first_triangle),
                    srgb_to_linear(colored ? material->color : clay)});
  }
  return runs;
}

}  // namespace

Surfaces::Surfaces(Context& context, const Scene& scene, bool smooth)
    : placements_(scene.state().placements) {
  std::vector<MeshSurface> surfaces;
  for (const std::shared_ptr<const Mesh>& mesh : scene.meshes()) {
    require_valid(context, *mesh, fmt::format("render: mesh {}", surfaces.size()));
    runs_.push_back(to_device(context, color_runs(*mesh, clays[surfaces.size() % clays.size()])));
    MeshSurface surface{.positions = mesh->positions,
                        .triangles = mesh->triangles,
                        .colors = mesh->colors,
                        .runs = runs_.back()};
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

}  // namespace trilume
