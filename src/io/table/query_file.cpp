#include "io/table/query_file.h"

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/parallel/parallel.h"
#include "io/mesh/mesh_reading.h"
#include "io/table/npy.h"
#include "io/table/query_file_kernels.h"
#include "io/text/chunked_array.h"
#include "io/text/text_windows.h"
#include "mesh/checks_kernels.h"

namespace trilume {
namespace {

ArrayForm point_form() {
  return {.things = "points", .required = point_columns(), .widths = {3}, .wanted_shape = "N x 3"};
}

ArrayForm ray_form() {
  return {.things = "rays",
          .required = {{"origin_x", "origins_x", "ox", "o_x", "x", "position_x", "pos_x"},
                       {"origin_y", "origins_y", "oy", "o_y", "y", "position_y", "pos_y"},
                       {"origin_z", "origins_z", "oz", "o_z", "z", "position_z", "pos_z"},
                       {"direction_x", "directions_x", "dx", "d_x", "dir_x"},
                       {"direction_y", "directions_y", "dy", "d_y", "dir_y"},
                       {"direction_z", "directions_z", "dz", "d_z", "dir_z"}},
          .optional = {{"t_min", "tmin"}, {"t_max", "tmax"}},
          .widths = {6, 8},
          .wanted_shape = "N x 6 (origin, direction) or N x 8 (then t_min, t_max)"};
}
constexpr int t_min_column = 6;
constexpr int t_max_column = 7;

ArrayForm skip_form() {
  return {.things = "triangles to skip",
          .required = {{"triangle", "skip_triangle"}},
          .optional = {{"instance", "skip_instance"}},
          .widths = {1},
          .wanted_shape = "one for each ray",
          .numbers = ArrayForm::Numbers::whole};
}

template <class Vector>
void add_columns(Span<Vector> room, std::vector<Column>& columns) {
  for (int k = 0; k < static_cast<int>(sizeof(Vector) / sizeof(Vector::x)); ++k)
    columns.push_back(Column::of(room.data(), k));
}

Column index_column(Span<std::int32_t> room) {
  return {reinterpret_cast<std::byte*>(room.data()), sizeof(std::int32_t), ScalarType::int32};
}

template <class Real>
void warn_of_invalid_rows(Context& context, const InputFile& file, std::string_view cause,
                          const CountInvalidRows<Real>& body) {
  const auto found = reduce(context, body.points.size(), body);
  if (found.count == 0) return;
  warn_at(context, file, 0,
          fmt::format("{} of {} {}; the first is row {}, counting from 0", found.count,
                      body.points.size(), cause, found.first));
}

void require_indices(Context& context, const InputFile& file, View<const std::int32_t> indices,
                     Index count, std::string_view thing) {
  const Index row = reduce(context, indices.size(),
                           FindIndexOutOfRange{{}, indices, -1, static_cast<std::int32_t>(count)})
                        .item;
  if (row == FindFirst::none) return;
  throw ParseError(file.name(), 0,
                   fmt::format("row {} has the {} {}, which is not from -1 to {}", row, thing,
                               read_element(context, indices, row), count - 1));
}

}  // namespace

PointFile::PointFile(const std::filesystem::path& path) : QueryFile(path, point_form()) {}

template <class Real>
LoadedPoints<Real> PointFile::read(Context& context, std::size_t read_budget) const {
  ChunkedArray<Vec3<Real>> points;
  LoadedPoints<Real> array;
  array.shape = reader_->read(context, choose_window_bytes(context, read_budget),
                              [&](Index earlier, Index rows) {
                                std::vector<Column> columns;
                                add_columns(points.add(context, earlier, rows), columns);
                                return columns;
                              });
  array.points = points.join(context, element_count(array.shape));
  warn_of_invalid_rows<Real>(context, file_, "points are not finite, and get a distance of NaN",
                             {.points = array.points});
  return array;
}

template LoadedPoints<float> PointFile::read(Context&, std::size_t) const;
template LoadedPoints<double> PointFile::read(Context&, std::size_t) const;

RayFile::RayFile(const std::filesystem::path& path) : QueryFile(path, ray_form()) {}

template <class Real>
RayArray<Real> RayFile::read(Context& context, std::size_t read_budget) const {
  const bool has_intervals = reader_->has(t_min_column) || reader_->has(t_max_column);
  ChunkedArray<Vec3<Real>> origins;
  ChunkedArray<Vec3f> directions;
  ChunkedArray<Vec2f> intervals;
  const auto allocate = [&](Index earlier, Index rows) {
    std::vector<Column> columns;
    add_columns(origins.add(context, earlier, rows), columns);
    add_columns(directions.add(context, earlier, rows), columns);
    if (!has_intervals) return columns;
    const Span<Vec2f> room = intervals.add(context, earlier, rows);
    const float missing_end = reader_->has(t_min_column) ? INFINITY : 0;
    fill_fields(context, View<Vec2f>(room.data(), rows, context.device()), missing_end);
    add_columns(room, columns);
    return columns;
  };
  RayArray<Real> array;
  array.shape = reader_->read(context, choose_window_bytes(context, read_budget), allocate);
  const Index count = element_count(array.shape);
  array.origins = origins.join(context, count);
  array.directions = directions.join(context, count);
  array.intervals = intervals.join(context, has_intervals ? count : 0);
  warn_of_invalid_rows<Real>(context, file_, "rays are not finite or have no direction, and miss",
                             {array.origins, array.directions, array.intervals});
  return array;
}

template RayArray<float> RayFile::read(Context&, std::size_t) const;
template RayArray<double> RayFile::read(Context&, std::size_t) const;

SkipFile::SkipFile(const std::filesystem::path& path) : QueryFile(path, skip_form()) {}

SkipArray SkipFile::read(Context& context, std::size_t read_budget, Index triangles,
                         Index instances) const {
  ChunkedArray<std::int32_t> triangle_chunks;
  ChunkedArray<std::int32_t> instance_chunks;
  const auto allocate = [&](Index earlier, Index rows) {
    return std::vector{
        index_column(triangle_chunks.add(context, earlier, rows)),
        index_column(instance_chunks.add(context, earlier, has_instances() ? rows : 0))};
  };
  const Index count =
      element_count(reader_->read(context, choose_window_bytes(context, read_budget), allocate));
  SkipArray array{triangle_chunks.join(context, count),
                  instance_chunks.join(context, has_instances() ? count : 0)};
  require_indices(context, file_, array.triangles, triangles, "triangle");
  require_indices(context, file_, array.instances, instances, "instance");
  return array;
}

}  // namespace trilume
