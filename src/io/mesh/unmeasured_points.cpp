#include "io/mesh/unmeasured_points.h"

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/parallel/primitives.h"
#include "core/text.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/row_selection.h"
#include "io/mesh/unmeasured_points_kernels.h"
#include "mesh/arrays.h"
#include "mesh/picked_rows.h"

namespace trilume {
namespace {

template <class Element>
Buffer<std::uint32_t> select_whole(Context& context, const Buffer<Element>& elements,
                                   const RowSelection& points) {
  Buffer<std::uint32_t> selection(context, elements.size());
  for_each(context, elements.size(),
           SelectWholeElements{index_fields(elements), sizeof(Element) / sizeof(std::int32_t),
                               points.firsts, selection});
  return selection;
}

/// Returns how many triangles and segments were dropped.
Index drop_broken_elements(Context& context, const RowSelection& points, Mesh& mesh,
                           View<Polygon> polygons) {
  Buffer<std::uint32_t> whole = select_whole(context, mesh.triangles, points);
  for_each(context, polygons.size(), DropBrokenPolygons{polygons, whole});
  const RowSelection triangles(context, std::move(whole));
  for_each(context, polygons.size(), RenumberPolygons{triangles.ranks.before, polygons});
  for (Buffer<Vec3i>* indices : {&mesh.triangles, &mesh.uv_triangles, &mesh.normal_triangles})
    *indices = picked_rows(context, *indices, triangles.rows);
  pick_face_values(context, mesh, triangles.rows);
  const RowSelection segments(context, select_whole(context, mesh.segments, points));
  mesh.segments = picked_rows(context, mesh.segments, segments.rows);
  for (const View<std::int32_t> indices :
       {index_fields(mesh.triangles), index_fields(mesh.segments)}) {
    look_up(context, points.ranks.before,
            {reinterpret_cast<std::uint32_t*>(indices.data()), indices.size()});
  }
  return triangles.dropped() + segments.dropped();
}

}  // namespace

bool has_partly_infinite_point(Context& context, View<const Vec3f> positions) {
  return reduce(context, positions.size(), CountPartlyInfinite{positions}) > 0;
}

Buffer<std::uint32_t> drop_unmeasured_points(Context& context, const InputFile& file, Mesh& mesh,
                                             View<Polygon> polygons) {
  Buffer<std::uint32_t> finite(context, mesh.positions.size());
  for_each(context, finite.size(), SelectFinitePoints{mesh.positions, finite});
  RowSelection points(context, std::move(finite));
  if (points.dropped() == 0) return {};
  if (points.rows.empty()) throw ParseError(file.name(), 0, "none of the file's points is finite");

  const bool has_corner_normals = !mesh.normal_triangles.empty();
  const bool has_corner_uvs = !mesh.uv_triangles.empty();
  if (!has_corner_normals) pick_normals(context, mesh, points.rows);
  if (!has_corner_uvs) pick_uvs(context, mesh, points.rows);
  pick_positions(context, mesh, points.rows);
  const Index elements = drop_broken_elements(context, points, mesh, polygons);
  // What only dropped faces had must not pass for the positions' own.
  if (has_corner_normals && mesh.triangles.empty()) pick_normals(context, mesh, {});
  if (has_corner_uvs && mesh.triangles.empty()) pick_uvs(context, mesh, {});
  warn_at(context, file, 0,
          fmt::format(
              "{} of the {} {} not finite, as where a camera measured nothing, and {} "
              "dropped{}",
              points.dropped(), counted(points.firsts.size(), "point"),
              points.dropped() == 1 ? "is" : "are", points.dropped() == 1 ? "is" : "are",
              elements == 0 ? "" : fmt::format(", with {} of the triangles and lines", elements)));
  return std::move(points.rows);
}

}  // namespace trilume
