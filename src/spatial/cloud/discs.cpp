#include "spatial/cloud/discs.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "spatial/cloud/discs_kernels.h"

namespace trilume {
namespace {

/// Gives each position's disc the material of its point.
std::vector<Part> parts_of_discs(Context& context, const Mesh& cloud) {
  const std::vector<ElementRun>& runs = cloud.point_materials;
  const std::vector<std::int32_t> points = to_host(context, cloud.points);
  std::vector<std::int32_t> materials(cloud.positions.size(), -1);
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const Index end = run + 1 < runs.size() ? runs[run + 1].first : std::ssize(points);
    for (Index i = runs[run].first; i < end; ++i) materials[points[i]] = runs[run].material;
  }
  std::vector<Part> parts;
  for (Index i = 0; i < std::ssize(materials); ++i) {
    if (i == 0 || materials[i] != materials[i - 1])
      parts.push_back({.first_triangle = i * disc_triangles, .material = materials[i]});
  }
  return parts;
}

}  // namespace

Mesh fit_discs(Context& context, const Mesh& cloud, std::optional<double> radius) {
  require_attributes(context, cloud, "surfels");
  const Index count = cloud.positions.size();
  require(count <= max_discs, "surfels: the cloud has {} points, and the limit is {}", count,
          max_discs);
  const PointBvh bvh(context, cloud.positions);
  require(radius || bvh.size() != 1,
          "surfels: the points all lie in one place, so they need a given radius");

  const bool has_normals = cloud.normal_triangles.empty() && cloud.normals.size() == count;
  Buffer<Disc> discs(context, count);
  Buffer<Neighbourhood> neighbourhoods(context, radius ? 0 : bvh.size());
  for_each(context, count,
           FitDiscs{bvh.view(), bvh.rows(), bvh.scale(), cloud.positions,
                    has_normals ? cloud.normals.view() : View<const Vec3f>(),
                    static_cast<float>(radius.value_or(0)), discs, neighbourhoods});
  if (!radius && count > 0) {
    const Index bits = reduce(context, count, SumRadiusBits{discs}) / bvh.size();
    const float usual_radius = bit_cast<float>(static_cast<std::int32_t>(bits));
    for_each(context, bvh.size(), LimitDiscs{usual_radius, bvh.rows(), neighbourhoods, discs});
  }
  Mesh mesh = mesh_of_discs(context, discs, cloud.colors);
  if (!cloud.point_materials.empty()) {
    validate(context, cloud, "surfels");
    mesh.materials = cloud.materials;
    mesh.parts = parts_of_discs(context, cloud);
  }
  mesh.origin = cloud.origin;
  mesh.up = cloud.up;
  return mesh;
}

Mesh mesh_of_discs(Context& context, View<const Disc> discs, View<const Vec3f> colors) {
  Mesh mesh;
  mesh.positions = Buffer<Vec3f>(context, discs.size() * disc_corners);
  mesh.colors = Buffer<Vec3f>(context, colors.size() * disc_corners);
  mesh.normals = Buffer<Vec3f>(context, discs.size());
  mesh.triangles = Buffer<Vec3i>(context, discs.size() * disc_triangles);
  mesh.normal_triangles = Buffer<Vec3i>(context, mesh.triangles.size());
  for_each(context, discs.size(),
           WriteDiscs{discs, colors, mesh.positions, mesh.colors, mesh.normals, mesh.triangles,
                      mesh.normal_triangles});
  return mesh;
}

}  // namespace trilume
