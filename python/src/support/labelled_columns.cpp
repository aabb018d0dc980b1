#include "support/labelled_columns.h"

#include <algorithm>

#include "core/require.h"
#include "io/table/column_chooser.h"
#include "support/casters.h"

namespace trilume::python {
namespace {

/// Returns the columns of a vector, which may have any labels that show their axes, as nx does.
WantedColumns columns_of_vector(const std::vector<TableColumn>& labels, std::string_view unit) {
  WantedColumns columns = labels.size() == 2 ? pixel_columns() : point_columns(unit);
  for (const TableColumn& label : labels) {
    const ColumnName name(label.name);
    // The x in each of x0, x1 and x2 is no axis.
    const auto has_its_axis = [&](const TableColumn& other) {
      return ColumnName(other.name).axis() == name.axis();
    };
    if (name.axis() != 0 && name.axis() - 'x' < std::ssize(columns) &&
        std::ranges::count_if(labels, has_its_axis) == 1)
      columns[name.axis() - 'x'].names.push_back(name.stem);
  }
  return columns;
}

/// `path` is an argument's name, or a field's, such as "Material.absorption_length".
WantedColumns columns_of_argument(std::string_view path, const std::vector<TableColumn>& labels) {
  const std::string name(path.substr(path.rfind('.') + 1));
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  if (is_among({"points", "positions", "origins"})) return columns_of_vector(labels, model_unit);
  if (is_among({"position", "start", "end"})) return columns_of_vector(labels, "mm");
  if (is_among({"directions", "direction", "normals", "polarization"}))
    return columns_of_vector(labels, any_scale);
  if (name == "colors") return {{{"red", "r"}}, {{"green", "g"}}, {{"blue", "b"}}};
  if (name == "profile") return outline_columns("mm");
  if (name == "placements")
    return concatenated(
        {point_columns("mm"), labels.size() > 3 ? angle_columns() : WantedColumns()});
  if (name == "wavelength") return {wavelength_column()};
  if (name == "time") return {{{name}, "ns"}};
  if (name == "energy") return {{{name}, "MeV"}};
  const WantedColumn along = path.starts_with("AngularSurface.")
                                 ? WantedColumn{{"degrees", "angle", "theta"}, "degrees"}
                                 : wavelength_column();
  const std::vector<std::string> names{name, std::string(any_other_name)};
  if (name.ends_with("_length"))
    return {along, {names, "mm", {name.substr(0, name.find('_')) + "_coefficient"}}};
  if (is_among({"refractive_index", "group_index", "extinction", "detect", "absorb", "diffuse",
                "specular", "reemit", "reflect", "transmit"}))
    return {along, {names, "1"}};
  return {};
}

}  // namespace

nb::object arrange_by_labels(nb::handle frame, nb::object values, std::string_view function,
                             std::string_view name) {
  std::vector<TableColumn> labels;
  for (const nb::handle label : hook("column_labels")(frame)) labels.push_back({from_text(label)});
  if (labels.empty()) return values;
  const WantedColumns wanted = columns_of_argument(name, labels);
  // The caller refuses another shape.
  if (wanted.size() != labels.size()) return values;

  const ColumnChooser chooser(wanted, {});
  const std::vector<int> found = chooser.find_required(labels);
  const auto missing = std::ranges::find(found, -1);
  nb::list columns;
  try {
    // Other things than angles often follow a position.
    require(missing == found.end() || wanted.size() <= 3 || found[0] < 0, "there is no column {}",
            wanted[(missing - found.begin()) % std::ssize(wanted)].names[0]);
    for (const ColumnChoice& choice :
         missing == found.end()
             ? chooser.choose_by_name(labels)
             : chooser.choose_by_position(labels, 0, static_cast<int>(labels.size()))) {
      const auto [times, per, is_reciprocal] = choice.conversion;
      columns.append(nb::make_tuple(choice.column, times, per, is_reciprocal));
    }
  } catch (const ArgumentError& error) {
    throw ArgumentError(fmt::format("{}: {}: {}", function, name, error.what()));
  }
  return hook("take_columns")(values, columns);
}

}  // namespace trilume::python
