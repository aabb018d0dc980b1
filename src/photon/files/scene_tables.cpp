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
  enum class Kind : std::uint8_t { property, density, cdf };
  Kind kind = Kind::property;
};

/// A table whose points rise.
struct Points {
  Table table;
  /// Whether a file gave photon energies or wavenumbers in place of the wavelengths.
  bool was_over_energy = false;
};

WantedColumn column_along(const Range& along) {
  WantedColumn column =
      along.unit == "nm"        ? wavelength_column()
      : along.unit == "degrees" ? WantedColumn{{"degrees", "angle", "theta"}, "degrees"}
      : along.unit == "ns"      ? WantedColumn{{"time", "t", "delay", "time_offset", "ns"}, "ns"}
                                : WantedColumn{{"charge", "q"}, any_scale};
  if (along.unit == "nm") column.names.emplace_back("nm");
  column.names.emplace_back("x");
  return column;
}

/// Without a `chosen` name, it is the column that is called as the property is, or the only other.
WantedColumn column_of_values(const TomlValue& node, const TomlValue* chosen,
                              const TableForm& form) {
  // A density's or a CDF's scale does not matter.
  WantedColumn column{.unit = form.kind != TableForm::Kind::property ? ""
                              : form.values.unit.empty()             ? "1"
                                                                     : form.values.unit};
  if (column.unit == "mm") {
    const std::string process = form.name.substr(0, form.name.find('_'));
    column.reciprocal_names = {process + "_coefficient"};
  }
  if (chosen != nullptr) {
    column.names = {chosen->text()};
    return column;
  }
  column.names = {node.key(), form.name, "value", "y"};
  // These are Geant4's names, and the usual short ones.
  constexpr std::pair<std::string_view, std::string_view> others[] = {
      {"refractive_index", "rindex"},      {"refractive_index", "n"},
      {"absorption_length", "abs_length"}, {"scattering_length", "rayleigh"},
      {"detect", "quantum_efficiency"},    {"detect", "qe"}};
  for (const auto& [property, other] : others) {
    if (property == form.name) column.names.emplace_back(other);
  }
  column.names.emplace_back(any_other_name);
  return column;
}

/// Whether a column has the name of some tabulated property.
bool is_property(std::string_view stem) {
  bool is_found = stem == "cdf";
  const auto search = [&]<class T>(const T& /*member*/, const Option& option) {
    is_found = is_found || (std::is_same_v<T, Table> && ColumnName(option.name).key == stem);
  };
  std::apply([&](const auto&... optics) { (for_each_option(optics, OptionUse::all, search), ...); },
             std::tuple<Material, Component, PlainSurface, ThinFilm, WavelengthShifter,
                        Dichroic::Row, AngularSurface>());
  return is_found;
}

/// Refuses a column of values whose name shows that it holds something else.
void check_name(const ColumnFile& file, const TomlValue& node, const TomlValue* chosen,
                const TableForm& form) {
  const std::string found = ColumnName(file.name_of(1)).stem;
  const std::string quoted = excerpt(file.name_of(1));
  if (chosen != nullptr && !found.starts_with(ColumnName(chosen->text()).stem))
    file.refuse_header(fmt::format("no header names the column {}", excerpt(chosen->text())));
  if (chosen == nullptr && found != ColumnName(node.key()).key && is_property(found)) {
    file.refuse_header(
        fmt::format("the column {} is not {}; if it is meant, give {{ file = ..., column = ... }}",
                    quoted, node.key()));
  }
  if (form.values.unit != "mm") return;
  const auto says = [&](std::string_view word) { return found.find(word) != std::string::npos; };
  const bool is_per_length = file.choice(1).conversion.is_reciprocal;
  // An absorbance is a logarithm to the base 10, or to the base e.
  if (says("absorbance") || (says("coef") && !is_per_length)) {
    file.refuse_header(fmt::format(
        "the column {} must be a length, or a coefficient with a unit such as [1/m]", quoted));
  }
  if (says("length") && is_per_length)
    file.refuse_header(fmt::format("the column {} is called a length, but is per length", quoted));
}

/// Refuses a table whose numbers such as 60.000 make sense both as decimals and as thousands.
void refuse_thousands(const ColumnFile& file, const Table& table, const TableForm& form) {
  // No light that is followed has a longer wavelength in nm, and no medium a higher index.
  const double largest[] = {form.along.unit == "nm" ? 2e4 : form.along.most,
                            form.values.most == quantity::index.most ? 100 : form.values.most};
  const double least[] = {form.along.least, form.values.least};
  std::vector<GroupedNumber> doubtful;
  for (const GroupedNumber& number : file.grouped_numbers()) {
    for (const int k : {0, 1}) {
      if (number.column != file.choice(k).column) continue;
      const double value = (k == 0 ? table.x : table.y)[number.row];
      const double other = file.choice(k).conversion.is_reciprocal ? value / 1000 : value * 1000;
      if (other > largest[k] || other < least[k]) return;
      doubtful.push_back(number);
    }
  }
  const auto is_value = [&](const GroupedNumber& n) { return n.column == file.choice(1).column; };
  const bool only_scales =
      form.kind != TableForm::Kind::property && std::ranges::all_of(doubtful, is_value) &&
      std::ssize(doubtful) + std::ranges::count(table.y, 0) == std::ssize(table.y);
  if (doubtful.empty() || only_scales) return;
  const std::string& text = doubtful[0].text;
  std::string whole = text;
  whole.erase(whole.size() - 4, 1);
  file.refuse_row(doubtful[0].row,
                  fmt::format("every number with a mark in it looks like thousands; for {}, write "
                              "{} if it is, and {}0 if it is not",
                              excerpt(text), whole, text));
}

Points read_table_file(SceneReader& reader, const TomlValue& node, const TableForm& form) {
  if (node.is_table()) node.allow({"file", "column"});
  const TomlValue* chosen = node.is_table() ? node.find("column") : nullptr;
  ColumnFile file(reader.files.add(node.is_table() ? node.at("file") : node),
                  {.things = "values",
                   .required = {column_along(form.along), column_of_values(node, chosen, form)},
                   .widths = {2},
                   .wanted_shape = "two columns",
                   .is_one_of_many = true});
  check_name(file, node, chosen, form);
  std::vector<std::vector<double>> columns = file.read_on_host(reader.context);
  Table table(std::move(columns[0]), std::move(columns[1]));
  refuse_thousands(file, table, form);
  const bool is_over_energy = file.choice(0).conversion.is_reciprocal;
  const bool is_reversed = is_over_energy && table.x.front() > table.x.back();
  if (is_reversed) {
    std::ranges::reverse(table.x);
    std::ranges::reverse(table.y);
    // What is below an energy is above its wavelength.
    if (const double total = table.y.front();
        form.kind == TableForm::Kind::cdf && table.y.back() == 0)
      std::ranges::transform(table.y, table.y.begin(), [&](double y) { return total - y; });
  }
  if (const auto fault = form.find_fault(table)) {
    file.refuse_row(
        is_reversed && fault->row >= 0 ? std::ssize(table.x) - 1 - fault->row : fault->row,
        form.name + " " + fault->cause);
  }
  const bool is_per_wavelength = file.choice(1).unit.find("nm") != std::string::npos;
  return {std::move(table), is_over_energy && !is_per_wavelength};
}

Points read_points(SceneReader& reader, const TomlValue& node, const TableForm& form) {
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
  return {std::move(table)};
}

/// Makes the distribution of wavelengths whose density over the photon's energy is given, as
/// Geant4's spectra are. -1 / wavelength is proportional to the energy, and rises as it should.
Distribution from_density_over_energy(Table table) {
  const auto invert = [](std::vector<double> values) {
    for (double& value : values) value = -1 / value;
    return values;
  };
  const Distribution energies = Distribution::from_density(invert(std::move(table.x)), table.y);
  return Distribution::from_cdf(invert(energies.x()), energies.cumulative());
}

Distribution read_density(SceneReader& reader, const TomlValue& node, const std::string& name,
                          const Range& along) {
  const FindFault find = [&](const Table& given) {
    return find_fault(given, along, quantity::not_negative);
  };
  const Points points = read_points(
      reader, node, {name, along, quantity::not_negative, find, TableForm::Kind::density});
  const Table& table = points.table;
  Table as_given = table;
  if (points.was_over_energy) std::ranges::reverse(as_given.y);
  if (node.key() != "density" && !find_cdf_fault(as_given, along))
    node.refuse(name +
                " only rises from 0, as a CDF does; say which it is, with { cdf = ... } or { "
                "density = ... }");
  return at_line_of(node, [&] {
    return points.was_over_energy ? from_density_over_energy(table)
                                  : Distribution::from_density(table.x, table.y);
  });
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
  const FindFault find = [&](const Table& given) { return find_cdf_fault(given, values); };
  const Table table =
      read_points(reader, kind,
                  {node.key(), values, quantity::not_negative, find, TableForm::Kind::cdf})
          .table;
  return Distribution::from_cdf(table.x, table.y);
}

}  // namespace

void OpticsParser::operator()(const TomlValue& node, Table& table, const Option& option) const {
  const Range along = option.axis.value_or(quantity::wavelength);
  const Range values = option.range.value_or(quantity::finite);
  const FindFault find = [&](const Table& given) { return find_fault(given, along, values); };
  table = node.is_number() ? Table(node.number())
                           : read_points(reader, node, {node.key(), along, values, find}).table;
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
