#include "io/table/query_file.h"

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/parallel/parallel.h"
#include "io/mesh/mesh_reading.h"
#include "io/table/query_file_kernels.h"
#include "mesh/checks_kernels.h"

namespace trilume {
namespace {

ArrayForm point_form() {
  return {.things = "points",
          .required = point_columns(),
          .widths = {3},
          .wanted_shape = "N x 3",
          .numbers = ArrayForm::Numbers::real};
}

ArrayForm ray_form() {
  return {
      .things = "rays",
      .required = concatenated({vector_columns({"origin_?", "origins_?", "o?", "?", "position_?",
                                                "pos_?", "org_?", "orig_?", "ray_origin_?"},
                                               model_unit),
                                direction_columns()}),
      .optional = {{{"t_min", "t_near", "near", "min_distance"}, model_unit},
                   {{"t_max", "t_far", "far", "max_distance", "max_range"}, model_unit}},
      .widths = {6, 8},
      .wanted_shape = "N x 6 (origin, direction) or N x 8 (then t_min, t_max)",
      .numbers = ArrayForm::Numbers::real};
}
constexpr int t_min_column = 6;
constexpr int t_max_column = 7;

ArrayForm skip_form() {
  return {.things = "triangles to skip",
          .required = {number_column({"triangle", "skip_triangle", "face", "primitive"})},
          .optional = {number_column({"instance", "skip_instance"})},
          .widths = {1},
          .wanted_shape = "one for each ray",
          .numbers = ArrayForm::Numbers::whole};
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

PointFile::PointFile(const std::filesystem::path& path) : ColumnFile(path, point_form()) {}

template <class Real>
LoadedPoints<Real> PointFile::read(Context& context, std::size_t read_budget) {
  LoadedPoints<Real> array;
  add_target<Real>(0, array.points);
  array.shape = read_targets(context, read_budget);
  warn_of_invalid_rows<Real>(
      context, file_,
      fmt::format("points are not finite in float{}, and get a distance of NaN", 8 * sizeof(Real)),
      {.points = array.points});
  return array;
}

template LoadedPoints<float> PointFile::read(Context&, std::size_t);
template LoadedPoints<double> PointFile::read(Context&, std::size_t);

RayFile::RayFile(const std::filesystem::path& path) : ColumnFile(path, ray_form()) {}

RayArray RayFile::read(Context& context, std::size_t read_budget) {
  RayArray array;
  add_target<double>(0, array.origins);
  add_target<double>(3, array.directions);
  if (has(t_min_column) || has(t_max_column))
    add_target<float>(t_min_column, array.intervals, has(t_min_column) ? INFINITY : -0.0f);
  array.shape = read_targets(context, read_budget);
  warn_of_invalid_rows<double>(context, file_, "rays are not finite or have no direction, and miss",
                               {array.origins, array.directions, array.intervals});
  return array;
}

SkipFile::SkipFile(const std::filesystem::path& path) : ColumnFile(path, skip_form()) {}

SkipArray SkipFile::read(Context& context, std::size_t read_budget, Index triangles,
                         Index instances) {
  SkipArray array;
  add_target<std::int32_t>(0, array.triangles);
  if (has_instances()) add_target<std::int32_t>(1, array.instances);
  read_targets(context, read_budget);
  require_indices(context, file_, array.triangles, triangles, "triangle");
  require_indices(context, file_, array.instances, instances, "instance");
  return array;
}

}  // namespace trilume
