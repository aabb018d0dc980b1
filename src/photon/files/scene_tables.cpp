// Tables and distributions in scene files.

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "core/text.h"
#include "io/table/column_file.h"
#include "photon/files/scene_reader.h"

namespace trilume::photon {
namespace {

using FindFault = std::function<std::optional<TableFault>(const Table&)>;

struct TableForm {
  /// The property, as messages and headers name it.
  std::string name;
  Range along;
  Range values;
  FindFault find_fault;
};

std::vector<std::string_view> names_along(const Range& along) {
  if (along.unit == "nm")
    return {"wavelength", "wavelengths", "lambda", "\xCE\xBB", "wl", "nm", "x"};
  if (along.unit == "degrees") return {"degrees", "angle", "angle_deg", "theta", "x"};
  if (along.unit == "ns") return {"time", "t", "delay", "time_offset", "ns", "x"};
  return {"charge", "q", "x"};
}

/// Whether a column has the name of some tabulated property.
bool is_property(std::string_view name) {
  bool is_found = name == "cdf";
  const auto search = [&]<class T>(const T& /*member*/, const Option& option) {
    is_found = is_found || (std::is_same_v<T, Table> && option.name == name);
  };
  std::apply([&](const auto&... optics) { (for_each_option(optics, OptionUse::all, search), ...); },
             std::tuple<Material, Component, PlainSurface, ThinFilm, WavelengthShifter,
                        Dichroic::Row, AngularSurface>());
  return is_found;
}

Table read_table_file(SceneReader& reader, const TomlValue& node, const TableForm& form) {
  if (node.is_table()) node.allow({"file", "column"});
  const TomlValue* chosen = node.is_table() ? node.find("column") : nullptr;
  const std::string column = chosen != nullptr ? plain_column_name(chosen->text()) : node.key();
  std::vector<std::string_view> names{column};
  if (chosen == nullptr) names.insert(names.end(), {form.name, "value", "y", any_other_name});
  ColumnFile file(reader.files.add(node.is_table() ? node.at("file") : node),
                  {.things = "values",
                   .required = {names_along(form.along), names},
                   .widths = {2},
                   .wanted_shape = "two columns",
                   .is_one_of_many = true});
  const std::string found = plain_column_name(file.name_of(1));
  if (found != column && (chosen != nullptr || is_property(found))) {
    file.refuse_header(
        chosen != nullptr
            ? fmt::format("no header names the column {}", excerpt(chosen->text()))
            : fmt::format(
                  "the column {} is not {}; if it is meant, give {{ file = ..., column = ... }}",
                  excerpt(file.name_of(1)), column));
  }
  if (form.values.unit == "mm" && found.find("coef") != std::string::npos)
    file.refuse_header(
        fmt::format("the column {} must be a length, which is one over a coefficient",
                    excerpt(file.name_of(1))));
  if (!form.along.unit.empty()) file.require_unit(0, 1, form.along.unit);
  if (!form.values.unit.empty()) file.require_unit(1, 1, form.values.unit);
  if (form.values.most == 1 && file.name_of(1).find('%') != std::string::npos)
    file.refuse_header(fmt::format("the column {} must be from 0 to 1, not in per cent",
                                   excerpt(file.name_of(1))));
  std::vector<std::vector<double>> columns = file.read_on_host(reader.context);
  Table table(std::move(columns[0]), std::move(columns[1]));
  if (const auto fault = form.find_fault(table))
    file.refuse_row(fault->row, form.name + " " + fault->cause);
  return table;
}

Table read_points(SceneReader& reader, const TomlValue& node, const TableForm& form) {
  if (node.is_text() || node.is_table()) return read_table_file(reader, node, form);
  if (!node.is_list() || node.items().empty())
    node.refuse_as_not("a number, a list of [x, value] pairs, or a CSV file");
  Table table;
  for (const TomlValue& pair : node.items()) {
    if (!pair.is_list() || pair.items().size() != 2) pair.refuse_as_not("made of [x, value] pairs");
    table.x.push_back(pair.items()[0].number());
    table.y.push_back(pair.items()[1].number());
  }
  if (const auto fault = form.find_fault(table))
    (fault->row < 0 ? node : node.items()[fault->row]).refuse(form.name + " " + fault->cause);
  return table;
}

Distribution read_density(SceneReader& reader, const TomlValue& node, const std::string& name,
                          const Range& along) {
  const Table table =
      read_points(reader, node, {name, along, quantity::not_negative, [&](const Table& given) {
                                   return find_fault(given, along, quantity::not_negative);
                                 }});
  if (node.key() != "density" && !find_cdf_fault(table, along))
    node.refuse(name +
                " only rises from 0, as a CDF does; say which it is, with { cdf = ... } or { "
                "density = ... }");
  return at_line_of(node, [&] { return Distribution::from_density(table.x, table.y); });
}

Distribution read_decay(const TomlValue& node) {
  node.allow({"decay", "shares", "rise"});
  const auto list = [](const TomlValue& entry, std::size_t count) {
    return entry.is_list() ? entry.numbers(count)
                           : std::vector(std::max<std::size_t>(count, 1), entry.number());
  };
  const std::vector<double> times = list(node.at("decay"), 0);
  const std::size_t count = times.size();
  const std::vector<double> shares =
      count > 1 ? node.at("shares").numbers(count) : std::vector(count, 1.0);
  const std::vector<double> rises =
      node.find("rise") != nullptr ? list(node.at("rise"), count) : std::vector(count, 0.0);
  std::vector<Decay> parts(count);
  for (std::size_t k = 0; k < count; ++k) parts[k] = {times[k], shares[k], rises[k]};
  return Distribution::decay(parts);
}

Distribution read_named_distribution(SceneReader& reader, const TomlValue& node,
                                     const Range& values) {
  node.allow({"uniform", "gaussian", "min", "max", "cdf", "density", "edges", "counts", "decay",
              "shares", "rise"});
  const TomlValue& kind = node.one_of({"uniform", "gaussian", "cdf", "density", "edges", "decay"});
  if (kind.key() == "decay") return read_decay(node);
  if (kind.key() == "edges") {
    node.allow({"edges", "counts"});
    return Distribution::from_histogram(kind.numbers(), node.at("counts").numbers());
  }
  if (kind.key() == "gaussian") {
    node.allow({"gaussian", "min", "max"});
    double low = -HUGE_VAL;
    double high = INFINITY;
    node.take("min", low);
    node.take("max", high);
    return Distribution::gaussian(kind.numbers(2)[0], kind.numbers(2)[1], low, high);
  }
  node.allow({kind.key()});
  if (kind.key() == "uniform") return Distribution::uniform(kind.numbers(2)[0], kind.numbers(2)[1]);
  if (kind.key() == "density") return read_density(reader, kind, node.key(), values);
  const Table table = read_points(
      reader, kind, {node.key(), values, quantity::not_negative, [&](const Table& given) {
                       return find_cdf_fault(given, values);
                     }});
  return Distribution::from_cdf(table.x, table.y);
}

}  // namespace

void OpticsParser::operator()(const TomlValue& node, Table& table, const Option& option) const {
  const Range along = option.axis.value_or(quantity::wavelength);
  const Range values = option.range.value_or(quantity::finite);
  const FindFault find = [&](const Table& given) { return find_fault(given, along, values); };
  table = node.is_number() ? Table(node.number())
                           : read_points(reader, node, {node.key(), along, values, find});
}

void OpticsParser::operator()(const TomlValue& node, Distribution& distribution,
                              const Option& option) const {
  const Range values = option.range.value_or(quantity::finite);
  distribution = at_line_of(node, [&]() -> Distribution {
    if (node.is_number()) return node.number();
    if (node.is_table() && node.find("file") == nullptr)
      return read_named_distribution(reader, node, values);
    return read_density(reader, node, node.key(), values);
  });
}

}  // namespace trilume::photon
