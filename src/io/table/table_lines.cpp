#include "io/table/table_lines.h"

#include <algorithm>

#include "core/text.h"

namespace trilume {
namespace {

constexpr std::size_t max_columns = 16384;

using Fields = std::vector<TableColumn>;

/// Returns the cursor's field without its padding and quotes, and moves to the next field. Returns
/// nothing for a quote that its line does not close.
std::optional<std::string> take_field(FieldCursor& cursor, char delimiter) {
  const char* start = cursor.at();
  if (!cursor.skip_field()) return std::nullopt;
  std::string_view field = trimmed({start, cursor.at()});
  if (field.ends_with(delimiter)) field = trimmed(field.substr(0, field.size() - 1));
  if (field.size() < 2 || !field.starts_with('"') || !field.ends_with('"'))
    return std::string(field);
  std::string text(field.substr(1, field.size() - 2));
  for (std::size_t i = text.find("\"\""); i != std::string::npos; i = text.find("\"\"", i + 1))
    text.erase(i, 1);
  return text;
}

Fields split_fields(const char* text, char delimiter) {
  Fields fields;
  for (FieldCursor cursor(text, delimiter); !cursor.at_line_end() && fields.size() < max_columns;) {
    double value = 0;
    char separator = 0;
    const bool numeric = FieldCursor(cursor).take_number(ScalarType::float32, value, separator);
    std::optional<std::string> name = take_field(cursor, delimiter);
    fields.push_back({name.value_or("\""), numeric});
    if (!name) break;
  }
  while (!fields.empty() && fields.back().name.empty()) fields.pop_back();
  return fields;
}

/// Returns where a header's names start, past the mark of a comment and any label, as in
/// "# Columns: x y z".
const char* start_of_names(const TableLine& line, char delimiter) {
  if (!line.is_comment()) return line.text.data();
  const std::size_t label = line.text.find(": ");
  const std::size_t start =
      line.text.find_first_not_of("#/% ", label == std::string::npos ? 0 : label + 1);
  const bool first_is_a_name = line.text[0] == '#' && line.text[start] == delimiter;
  return &line.text[first_is_a_name ? 0 : start];
}

/// Appends to each field the number of following ones that `count_to_join(field, next)` returns.
template <class Count>
Fields regrouped(const Fields& words, const Count& count_to_join) {
  constexpr std::size_t longest_name = 200;
  Fields names;
  for (std::size_t next = 0; next < words.size();) {
    const int count = names.empty() || names.back().name.size() > longest_name
                          ? 0
                          : count_to_join(names.back().name, std::span(words).subspan(next));
    if (count == 0) names.push_back(words[next++]);
    for (int k = 0; k < count; ++k) names.back().name += " " + words[next++].name;
  }
  return names;
}

using Words = std::span<const TableColumn>;

/// Joins "x [mm]", "x (in mm)" and "x / mm".
int count_marked_unit(const std::string& name, Words next) {
  const std::size_t open = name.find_last_of("([");
  const bool is_open = open != std::string::npos && name.find_first_of(")]", open) == name.npos;
  return is_open || name.ends_with('/') || next[0].name.find_first_of("([{/") == 0 ? 1 : 0;
}

/// Joins "x mm" and "x in mm".
int count_bare_unit(const std::string& name, Words next) {
  if (!ColumnName(name).unit.empty()) return 0;
  if (next.size() > 1 && lower_case(next[0].name) == "in" && find_unit(next[1].name)) return 2;
  return is_bare_unit(next[0].name) ? 1 : 0;
}

Fields split_at_wide_gaps(std::string text) {
  for (std::size_t at = text.find("  "); at != std::string::npos; at = text.find("  ", at))
    text[at] = '\t';
  Fields names = split_fields(text.data(), '\t');
  std::erase_if(names, [](const TableColumn& field) { return field.name.empty(); });
  return names;
}

Fields split_at_blanks(const char* text, std::size_t width, const ColumnChooser& chooser) {
  Fields words = regrouped(split_fields(text, blanks_delimiter), count_marked_unit);
  if (words.size() == width || std::ranges::any_of(words, &TableColumn::numeric)) return words;
  const auto count_known = [&](const std::string& name, Words next) {
    return ColumnName(name).unit.empty() && !is_bare_unit(next[0].name) &&
                   chooser.knows(ColumnName(name + " " + next[0].name))
               ? 1
               : 0;
  };
  const auto count_up_to_unit = [](const std::string& name, Words /*next*/) {
    return ColumnName(name).unit.empty() ? 1 : 0;
  };
  Fields with_units = regrouped(words, count_bare_unit);
  for (const Fields& names :
       {split_at_wide_gaps(text), regrouped(words, count_known), with_units,
        regrouped(with_units, count_known), regrouped(with_units, count_up_to_unit)}) {
    if (names.size() == width) return names;
  }
  return with_units;
}

}  // namespace

std::string_view TableLine::prose() const {
  return trimmed(content().substr(is_comment() ? text.find_first_not_of("#/%") : 0));
}

std::vector<TableColumn> TableLine::fields(char delimiter) const {
  return split_fields(text.data(), delimiter);
}

std::optional<TableLine> next_table_line(LineReader& reader) {
  while (true) {
    const Index offset = reader.offset();
    std::optional<std::string> text = reader.next();
    if (!text) return std::nullopt;
    if (text->find_first_not_of(" \t,;|\"\x1A") == std::string::npos) continue;
    TableLine line(std::move(*text));
    line.number = reader.line();
    line.offset = offset;
    line.end = reader.offset();
    return line;
  }
}

std::optional<double> number_in(std::string_view field) {
  const TableLine line{std::string(field)};
  FieldCursor cursor = line.cursor(blanks_delimiter);
  double value = 0;
  char separator = 0;
  if (!cursor.take_number(ScalarType::float64, value, separator) || !cursor.at_line_end())
    return std::nullopt;
  return value;
}

char best_delimiter(FunctionRef<Index(char)> count_numbers) {
  std::array<Index, table_delimiters.size()> counts{};
  std::ranges::transform(table_delimiters, counts.begin(), count_numbers);
  return table_delimiters[std::ranges::max_element(counts) - counts.begin()];
}

std::vector<TableColumn> split_header(const TableLine& line, char delimiter, std::size_t width,
                                      const ColumnChooser& chooser) {
  const char* text = start_of_names(line, delimiter);
  return delimiter == blanks_delimiter ? split_at_blanks(text, width, chooser)
                                       : split_fields(text, delimiter);
}

std::vector<TableColumn> split_units(const TableLine& line, char delimiter) {
  Fields units = split_fields(start_of_names(line, delimiter), delimiter);
  for (TableColumn& unit : units) {
    unit.unit = unit.name.find_first_of("([{") == 0 ? ColumnName("x " + unit.name).unit : unit.name;
    if (unit.unit == "-" || unit.unit == "--" || lower_case(unit.unit) == "none") unit.unit.clear();
  }
  return units;
}

}  // namespace trilume
