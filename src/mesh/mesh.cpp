#include "trilume/mesh/mesh.h"

#include "core/require.h"
#include "mesh/arrays.h"

namespace trilume {
namespace {

/// Copies a mesh into `owner`'s memory. `copier` does the copying.
Mesh copy_mesh(Context& copier, const Mesh& mesh, Context& owner) {
  const auto copied = [&]<class T>(const Buffer<T>& from) {
    Buffer<T> to(owner, from.size());
    copy(copier, from, to.view());
    return to;
  };
  const auto copied_attributes = [&](const std::vector<Attribute>& from) {
    std::vector<Attribute> to;
    to.reserve(from.size());
    for (const auto& [name, type, values] : from) to.push_back({name, type, copied(values)});
    return to;
  };
  std::vector<Buffer<Vec2f>> extra_uvs;
  extra_uvs.reserve(mesh.extra_uvs.size());
  for (const Buffer<Vec2f>& uvs : mesh.extra_uvs) extra_uvs.push_back(copied(uvs));
  ExactNumbers exact{.positions = copied(mesh.exact.positions),
                     .normals = copied(mesh.exact.normals),
                     .uvs = copied(mesh.exact.uvs),
                     .are_decimal = mesh.exact.are_decimal,
                     .color_scale = mesh.exact.color_scale};
  for (const auto& [name, texts] : mesh.exact.attributes) exact.attributes[name] = copied(texts);
  return {.positions = copied(mesh.positions),
          .origin = mesh.origin,
          .triangles = copied(mesh.triangles),
          .colors = copied(mesh.colors),
          .uvs = copied(mesh.uvs),
          .normals = copied(mesh.normals),
          .uv_triangles = copied(mesh.uv_triangles),
          .normal_triangles = copied(mesh.normal_triangles),
          .attributes = copied_attributes(mesh.attributes),
          .segments = copied(mesh.segments),
          .points = copied(mesh.points),
          .parts = mesh.parts,
          .objects = mesh.objects,
          .groups = mesh.groups,
          .materials = mesh.materials,
          .material_libraries = mesh.material_libraries,
          .asset_paths = mesh.asset_paths,
          .up = mesh.up,
          .exact = std::move(exact),
          .alphas = copied(mesh.alphas),
          .face_colors = copied(mesh.face_colors),
          .face_attributes = copied_attributes(mesh.face_attributes),
          .extra_uvs = std::move(extra_uvs),
          .tangents = copied(mesh.tangents),
          .segment_materials = mesh.segment_materials,
          .point_materials = mesh.point_materials};
}

}  // namespace

Mesh make_mesh(Context& context, View<const Vec3f> positions, View<const Vec3i> triangles) {
  Mesh mesh;
  mesh.positions = to_device(context, positions);
  mesh.triangles = to_device(context, triangles);
  require_geometry(context, mesh, "make_mesh");
  return mesh;
}

Mesh to_device(Context& context, const Mesh& mesh) { return copy_mesh(context, mesh, context); }

Mesh to_host(Context& context, const Mesh& mesh, Context& host) {
  require(host.device().is_cpu(), "to_host: the host context is on {}", host.device().name());
  return copy_mesh(context, mesh, host);
}

}  // namespace trilume
