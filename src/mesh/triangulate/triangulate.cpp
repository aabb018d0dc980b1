#include "mesh/triangulate/triangulate.h"

#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/triangulate/flat_polygon.h"
#include "mesh/triangulate/triangulate_kernels.h"

namespace trilume {
namespace {

void triangulate_on_host(Context& context, Span<const Vec3f> positions,
                         const TriangleArrays& arrays, const std::vector<Polygon>& polygons) {
  std::size_t all_corners = 0;
  std::size_t most_corners = 0;
  for (const Polygon polygon : polygons) {
    all_corners += polygon.corners;
    most_corners = std::max<std::size_t>(most_corners, polygon.corners);
  }
  const Reservation room = HostMemory(context).reserve(
      all_corners * (sizeof(PolygonCorner) + sizeof(Vec3f) + sizeof(Vec3i)) +
      std::min(all_corners, most_corners * context.threads()) * triangulation_bytes_per_corner);
  std::vector<PolygonCorner> host_corners;
  host_corners.reserve(all_corners);
  std::vector<std::size_t> starts;
  for (const Polygon polygon : polygons) {
    starts.push_back(host_corners.size());
    for (std::uint32_t k = 0; k < polygon.corners; ++k) host_corners.push_back({polygon, k});
  }
  const Buffer<PolygonCorner> corners = to_device(context, host_corners);
  Buffer<Vec3f> points(context, corners.size());
  Buffer<Vec3i> indices(context, corners.size());
  for_each(context, corners.size(),
           GatherPolygonCorners{positions, arrays, corners, points, indices});

  const std::vector<Vec3f> host_points = to_host(context, points);
  std::vector<Vec3i> replacements(host_points.size());
  parallel_for(context, std::ssize(polygons), 1, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto method = polygons[i].corners <= max_corners_for_ears ? clip_ears : sweep_polygon;
      method({&host_points[starts[i]], polygons[i].corners},
             {&replacements[starts[i]], polygons[i].corners - 2});
    }
  });
  for_each(context, corners.size(),
           ReplaceFans{corners, indices, to_device(context, replacements), arrays});
}

}  // namespace

void triangulate(Context& context, Mesh& mesh, View<const Polygon> polygons) {
  if (polygons.empty()) return;
  const TriangleArrays arrays{{mesh.triangles, mesh.uv_triangles, mesh.normal_triangles}};
  Buffer<Polygon> unsettled(context, polygons.size());
  Buffer<std::uint32_t> count(context, 1);
  fill_words(context, count, 0);
  for_each(context, polygons.size(),
           ChooseFans{mesh.positions, arrays, polygons, unsettled, count});
  const View<Polygon> rest = unsettled.view().subview(0, read_element(context, count, 0));
  if (!rest.empty()) triangulate_on_host(context, mesh.positions, arrays, to_host(context, rest));
}

}  // namespace trilume
