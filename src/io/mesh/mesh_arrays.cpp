#include "io/mesh/mesh_arrays.h"

#include <algorithm>

#include "trilume/core/error.h"

namespace trilume {
namespace {

void require_whole_polygons(const MeshArrays& arrays) {
  std::size_t end = 0;
  for (const Polygon& polygon : arrays.polygons) {
    const bool is_in_order = polygon.first_triangle >= end && polygon.corners > 3;
    end = std::size_t{polygon.first_triangle} + polygon.corners - 2;
    if (!is_in_order || end > arrays.triangles.size())
      throw ArgumentError("a polygon lies outside its mesh");
  }
}

}  // namespace

Mesh upload_mesh(Context& context, const MeshArrays& arrays) {
  Mesh mesh;
  mesh.positions = to_device(context, arrays.positions);
  mesh.colors = to_device(context, arrays.colors);
  if (std::ranges::any_of(arrays.alphas, [](float alpha) { return alpha != 1; }))
    mesh.alphas = to_device(context, arrays.alphas);
  mesh.normals = to_device(context, arrays.normals);
  mesh.tangents = to_device(context, arrays.tangents);
  if (!arrays.uv_sets.empty()) mesh.uvs = to_device(context, arrays.uv_sets[0]);
  for (std::size_t set = 1; set < arrays.uv_sets.size(); ++set)
    mesh.extra_uvs.push_back(to_device(context, arrays.uv_sets[set]));
  mesh.triangles = to_device(context, arrays.triangles);
  mesh.uv_triangles = to_device(context, arrays.uv_triangles);
  mesh.normal_triangles = to_device(context, arrays.normal_triangles);
  mesh.face_colors = to_device(context, arrays.face_colors);
  mesh.segments = to_device(context, arrays.segments);
  mesh.points = to_device(context, arrays.points);

  validate(context, mesh, "a mesh");
  require_whole_polygons(arrays);
  if (!arrays.polygons.empty()) triangulate(context, mesh, to_device(context, arrays.polygons));

  const auto if_used = []<class Runs>(const Runs& runs) {
    const bool is_used = std::ranges::any_of(runs, [](auto run) { return run.material != -1; });
    return is_used ? runs : Runs();
  };
  mesh.parts = if_used(arrays.parts);
  mesh.segment_materials = if_used(arrays.segment_materials);
  mesh.point_materials = if_used(arrays.point_materials);
  return mesh;
}

}  // namespace trilume
