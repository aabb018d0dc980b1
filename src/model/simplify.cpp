#include "trilume/model/edit.h"
#include "trilume/model/pose.h"

#include "core/math/mat3.h"
#include "core/require.h"
#include "mesh/picked_rows.h"
#include "mesh/simplify/edge_collapse.h"

namespace trilume {
namespace {

/// Returns each of the model's meshes in the place where it is largest, which is where its errors
/// show most, and with no copies if the scene lacks it.
std::vector<WeighedMesh> weigh_meshes(const Model& model, const PlacedMeshes& placed) {
  std::vector<WeighedMesh> weighed(model.meshes.size(), {.copies = 0});
  const auto size = [](const Matrix4& matrix) {
    return contract(linear_part(matrix), linear_part(matrix));
  };
  for (const auto& [mesh, node, transform] : placed.placements) {
    WeighedMesh& entry = weighed[placed.sources[mesh]];
    if (entry.copies++ > 0 && size(transform) <= size(entry.transform)) continue;
    entry.mesh = placed.meshes[mesh].get();
    entry.transform = transform;
  }
  return weighed;
}

Deformation picked_deformation(Context& context, const Deformation& from,
                               View<const std::uint32_t> rows) {
  Deformation to{from.influences, picked_rows(context, from.joints, rows, from.influences),
                 picked_rows(context, from.weights, rows, from.influences)};
  for (const auto& [name, positions, normals, tangents] : from.targets) {
    to.targets.push_back({name, picked_rows(context, positions, rows),
                          picked_rows(context, normals, rows),
                          picked_rows(context, tangents, rows)});
  }
  to.dual_quaternion_shares = picked_rows(context, from.dual_quaternion_shares, rows);
  return to;
}

/// Whether posing turned a mesh's triangles over, as a skin that mirrors does.
bool is_turned_over(Context& context, const Mesh& rest, const Mesh& posed) {
  return &rest != &posed && to_host(context, rest.triangles) != to_host(context, posed.triangles);
}

}  // namespace

void simplify(Context& context, Model& model, Index most_triangles) {
  require(most_triangles >= 1, "simplify: at least 1 triangle must remain, not {}", most_triangles);
  validate(context, model, "simplify");
  const PlacedMeshes placed = place_meshes(context, model);
  std::vector<WeighedMesh> meshes;
  std::vector<std::size_t> sources;
  Index count = 0;
  const std::vector<WeighedMesh> weighed = weigh_meshes(model, placed);
  for (std::size_t i = 0; i < weighed.size(); ++i) {
    if (weighed[i].copies == 0 || weighed[i].mesh->triangles.empty()) continue;
    meshes.push_back(weighed[i]);
    sources.push_back(i);
    count += weighed[i].copies * weighed[i].mesh->triangles.size();
  }
  if (count <= most_triangles) return;

  auto kept = collapse_edges(context, meshes, most_triangles);
  std::vector<ModelMesh> result = model.meshes;
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    ModelMesh& entry = result[sources[i]];
    if (is_turned_over(context, *entry.mesh, *meshes[i].mesh)) {
      const auto turned = [](std::uint32_t corner) {
        return corner / 3 * 3 + (3 - corner % 3) % 3;
      };
      for (KeptTriangle& triangle : kept[i]) {
        for (Vec3<std::uint32_t>* c : {&triangle.corners, &triangle.uv_corners})
          *c = {turned(c->x), turned(c->z), turned(c->y)};
      }
    }
    Mesh mesh = to_device(context, *entry.mesh);
    const Buffer<std::uint32_t> rows = keep_triangles(context, mesh, kept[i]);
    entry.mesh = std::make_shared<Mesh>(std::move(mesh));
    if (entry.deformation) {
      entry.deformation =
          std::make_shared<Deformation>(picked_deformation(context, *entry.deformation, rows));
    }
  }
  model.meshes = std::move(result);
}

}  // namespace trilume
