// Lists of placements and of positions in scene files.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/text.h"
#include "io/table/column_file.h"
#include "photon/files/scene_reader.h"
#include "spatial/ray/ray.h"

namespace trilume::photon {
namespace {

using Columns = std::vector<std::vector<double>>;

constexpr int first_angle = 3;
constexpr int first_element = 6;
constexpr int id_column = 15;
constexpr int efficiency_column = 16;

ArrayForm placement_form() {
  WantedColumns optional = angle_columns();
  for (int k = 0; k < 9; ++k)
    optional.push_back({.names = {fmt::format("r{}{}", k / 3, k % 3)}, .is_minor = true});
  WantedColumn channel = number_column({"channel", "chan", "ch"});
  // These are not read, since they may start again in each solid's table, as channels do not.
  for (const char* noun : {"pmt", "sipm", "tube", "sensor", "det", "detector", "copy"}) {
    for (const std::string& name : number_column({noun}).names) {
      if (name != noun) channel.lookalikes.push_back(ColumnName(name).stem);
    }
  }
  optional.push_back(std::move(channel));
  optional.push_back({{"efficiency", "eff", "relative_efficiency", "rel_eff"}, "1"});
  return {.things = "placements",
          .required = point_columns("mm"),
          .optional = std::move(optional),
          .widths = {3, 6},
          .wanted_shape = "x, y, z, or those and rx, ry, rz"};
}

/// Reads three columns of a row as a vector, with zero for a column that is left out.
Vec3d vector_at(const Columns& columns, int first, Index row) {
  const auto at = [&](int k) { return columns[first + k].empty() ? 0 : columns[first + k][row]; };
  return {at(0), at(1), at(2)};
}

Placement placement_at(const ColumnFile& file, const Columns& columns, Index row,
                       double max_efficiency) {
  const Vec3d position = vector_at(columns, 0, row);
  const Vec3d degrees = vector_at(columns, first_angle, row);
  if (!is_within_reach(position) || !is_finite(degrees))
    file.refuse_row(row, "the placement is not finite");
  Matrix4 rotation;
  for (int k = 0; k < 9 && file.has(first_element); ++k)
    rotation.rows[k / 3][k % 3] = columns[first_element + k][row];
  if (!is_rigid(rotation)) file.refuse_row(row, "r00 to r22 are not a rotation, to three decimals");
  // A file has either the angles or the matrix, so one of the two rotations is the identity.
  const std::array numbers{position.x, position.y, position.z, degrees.x, degrees.y, degrees.z};
  Placement placement{placement_transform(numbers) * rotation};
  if (file.has(id_column)) {
    const double id = columns[id_column][row];
    if (!(id >= 0 && id <= INT32_MAX && id == std::rint(id)))
      file.refuse_row(row, fmt::format("channel_id is {}, but must be a whole number from 0 to {}",
                                       id, INT32_MAX));
    placement.channel_id = static_cast<std::int32_t>(id);
  }
  if (file.has(efficiency_column)) placement.efficiency = columns[efficiency_column][row];
  if (!quantity::not_negative.contains(placement.efficiency) ||
      placement.efficiency > max_efficiency) {
    file.refuse_row(row, fmt::format("efficiency is {}, but the solid's surfaces allow 0 to {:.4g}",
                                     placement.efficiency, max_efficiency));
  }
  return placement;
}

/// Whether the largest angle would be a quarter turn or more in radians, but is slight in degrees.
bool looks_like_radians(double largest_angle) {
  return largest_angle >= 1.5 && largest_angle <= 6.3 && std::fmod(largest_angle, 0.25) != 0;
}

void warn_of_radians(const Context& context, const TomlValue& node, double largest_angle) {
  if (!looks_like_radians(largest_angle)) return;
  context.warn(fmt::format(
      "{}:{}: the placements' angles reach only {:.5g}, as radians would, and are read as degrees",
      printable(node.file().native()), node.line(), largest_angle));
}

const std::vector<TomlValue>& rows_of(const TomlValue& node) {
  if (!node.is_list() || node.items().empty())
    node.refuse_as_not("a CSV file, or a list of [x, y, z]");
  return node.items();
}

}  // namespace

std::vector<Placement> read_placements(SceneReader& reader, const TomlValue& node,
                                       double max_efficiency) {
  std::vector<Placement> placements;
  double largest_angle = 0;
  if (!node.is_text()) {
    for (const TomlValue& row : rows_of(node)) {
      const std::vector<double> numbers = row.numbers();
      if (numbers.size() != 3 && numbers.size() != 6)
        row.refuse_as_not("[x, y, z] or [x, y, z, rx, ry, rz]");
      for (const double angle : std::span(numbers).subspan(first_angle))
        largest_angle = std::max(largest_angle, std::fabs(angle));
      placements.push_back({placement_transform(numbers)});
    }
    warn_of_radians(reader.context, node, largest_angle);
    return placements;
  }
  ColumnFile file(reader.files.add(node), placement_form());
  if (file.has_all_or_none(first_element, 9) &&
      (file.has(first_angle) || file.has(first_angle + 1) || file.has(first_angle + 2)))
    file.refuse_header("give the angles rx, ry, rz or the matrix r00 to r22, not both");
  const Columns columns = file.read_on_host(reader.context);
  // A detector makes about this much of each placement on the host, before any buffer holds it.
  const Reservation room = on_behalf_of(file.name(), [&] {
    return HostMemory(reader.context).reserve(columns[0].size(), 4 * sizeof(Placement));
  });
  placements.reserve(columns[0].size());
  for (Index row = 0; row < std::ssize(columns[0]); ++row) {
    placements.push_back(placement_at(file, columns, row, max_efficiency));
    largest_angle =
        std::max(largest_angle, max_component(absolute(vector_at(columns, first_angle, row))));
  }
  const auto gives_unit = [&](int k) { return !file.choice(first_angle + k).unit.empty(); };
  if (!gives_unit(0) && !gives_unit(1) && !gives_unit(2) && looks_like_radians(largest_angle)) {
    file.refuse_row(-1, fmt::format("the angles reach only {:.5g}, as radians would; give their "
                                    "unit in a header, as in rx [rad] or rx [deg]",
                                    largest_angle));
  }
  return placements;
}

void OpticsParser::operator()(const TomlValue& node, std::vector<Vec3d>& positions) const {
  positions.clear();
  if (node.key() == "position") return positions.push_back(node.vector());
  if (!node.is_text()) {
    std::ranges::transform(rows_of(node), std::back_inserter(positions), &TomlValue::vector);
    return;
  }
  ColumnFile file(reader.files.add(node), {.things = "positions",
                                           .required = point_columns("mm"),
                                           .widths = {3},
                                           .wanted_shape = "N x 3"});
  const Columns columns = file.read_on_host(reader.context);
  for (Index row = 0; row < std::ssize(columns[0]); ++row) {
    positions.push_back(vector_at(columns, 0, row));
    if (!is_within_reach(positions.back())) file.refuse_row(row, "the position is not finite");
  }
}

}  // namespace trilume::photon
