#include "trilume/mesh/measure.h"

#include <numeric>

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "mesh/measure_kernels.h"

namespace trilume {

Box3f bounds(Context& context, View<const Vec3f> points) {
  require_on_device(context, points, "bounds", "points");
  return reduce(context, points.size(), BoundPoints<float>{points});
}

Box3d bounds(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "bounds");
  const Box3f box = bounds(context, mesh.positions);
  return {mesh.origin + cast<double>(box.min), mesh.origin + cast<double>(box.max)};
}

Box3d triangle_bounds(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "triangle_bounds");
  const Box3f box =
      reduce(context, mesh.triangles.size(), BoundCorners{mesh.positions, mesh.triangles});
  return {mesh.origin + cast<double>(box.min), mesh.origin + cast<double>(box.max)};
}

double area(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "area");
  Buffer<double> sums(context, divide_up(mesh.triangles.size(), SumAreas::run));
  for_each(context, sums.size(), SumAreas{mesh.positions, mesh.triangles, sums});
  const std::vector<double> host_sums = to_host(context, sums);
  return std::accumulate(host_sums.begin(), host_sums.end(), 0.0);
}

bool is_closed(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "is_closed");
  const auto rest =
      reduce(context, mesh.triangles.size(), CancelEdges{mesh.positions, mesh.triangles});
  return rest.triangles > 0 && rest.low == 0 && rest.high == 0;
}

}  // namespace trilume
