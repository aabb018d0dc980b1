#include "render/surfels/discs.h"

#include "core/parallel/parallel.h"
#include "render/surfels/surfels_kernels.h"

namespace trilume {

Mesh mesh_of_discs(Context& context, View<const Disc> discs, View<const Vec3f> colors) {
  Mesh mesh;
  mesh.positions = Buffer<Vec3f>(context, discs.size() * disc_corners);
  mesh.colors = Buffer<Vec3f>(context, colors.size() * disc_corners);
  mesh.normals = Buffer<Vec3f>(context, discs.size());
  mesh.triangles = Buffer<Vec3i>(context, discs.size() * triangles_per_surfel);
  mesh.normal_triangles = Buffer<Vec3i>(context, mesh.triangles.size());
  for_each(context, discs.size(),
           WriteDiscs{discs, colors, mesh.positions, mesh.colors, mesh.normals, mesh.triangles,
                      mesh.normal_triangles});
  return mesh;
}

}  // namespace trilume
