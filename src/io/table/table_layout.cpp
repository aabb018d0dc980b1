#include "io/table/table_layout.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/text/line_reader.h"

namespace trilume {
namespace {

constexpr Index max_preamble_bytes = 4 << 20;
constexpr std::size_t max_columns = 16384;

struct Line {
  /// The line, padded as `FieldCursor` needs.
  std::string text;
  Index offset;
  Index number;

  std::string_view content() const { return std::string_view(text).substr(0, text.find('\n')); }
  bool is_comment() const {
    return text.starts_with('#') || text.starts_with("//") || text.starts_with('%');
  }
  /// Whether the line is a count of the rows that follow, as in PTS files and some headers.
  bool is_count() const { return std::ranges::all_of(trimmed(content()), is_digit); }
  bool starts_like_number() const {
    const std::size_t first = text.find_first_not_of(" \t\"+-.");
    return is_digit(text[first]) || text.compare(first, 3, "\xE2\x88\x92") == 0;  // a minus sign
  }
};

/// Returns each field's text, and whether it is a number. Empty fields at the end are left out.
std::vector<TableColumn> split(const char* text, char delimiter) {
  std::vector<TableColumn> fields;
  for (FieldCursor cursor(text, delimiter); !cursor.at_line_end() && fields.size() < max_columns;) {
    double value = 0;
    char separator = 0;
    const bool numeric = FieldCursor(cursor).take_number(ScalarType::float32, value, separator);
    std::optional<std::string> name = take_field(cursor, delimiter);
    if (!name) break;
    fields.push_back({std::move(*name), numeric});
  }
  while (!fields.empty() && fields.back().name.empty()) fields.pop_back();
  return fields;
}

constexpr std::array<std::string_view, 14> unit_suffixes{"_m",  "_mm",  "_cm",  "_km", "_ft",
                                                         "_um", "_nm",  "_ns",  "_ps", "_us",
                                                         "_ev", "_kev", "_mev", "_rad"};

std::string describe_skipped(const Line& line) {
  return fmt::format("line {}, {}, has no numbers and is skipped", line.number,
                     excerpt(line.content()));
}

bool is_unit(const TableColumn& field) {
  const std::string text = lower_case(field.name);
  return std::ranges::count(unit_suffixes, "_" + text) > 0 || text == "%" || text == "deg" ||
         text == "\xC2\xB5m" || text.starts_with("1/");
}

/// Splits a header into names. Some programs write their header as a comment.
std::vector<TableColumn> split_header(const Line& line, char delimiter) {
  // The names start past any label, as in "# Columns: x y z".
  const std::size_t label = line.is_comment() ? line.text.find(": ") : std::string::npos;
  const std::size_t start =
      line.text.find_first_not_of("#/% ", label == std::string::npos ? 0 : label + 1);
  const bool first_is_a_name = line.text[0] == '#' && line.text[start] == delimiter;
  std::vector<TableColumn> names = split(&line.text[first_is_a_name ? 0 : start], delimiter);
  if (delimiter == blanks_delimiter) {
    std::erase_if(names,
                  [](const TableColumn& unit) { return plain_column_name(unit.name).empty(); });
  }
  return names;
}

class LayoutFinder {
 public:
  LayoutFinder(const InputFile& file, const ColumnNames& required, int known_width)
      : file_(file),
        required_(required),
        known_width_(known_width),
        reader_(file, max_preamble_bytes) {}

  TableLayout find() {
    std::vector<Line> preamble;
    while (std::optional<Line> line = next_line()) {
      for (const char delimiter : table_delimiters) {
        if (std::optional<TableLayout> layout = as_header(*line, delimiter))
          return find_first_row(std::move(*layout), line->is_comment());
      }
      for (const char delimiter : table_delimiters) {
        if (std::optional<TableLayout> layout = as_first_row(*line, delimiter))
          return check_preamble(std::move(*layout), preamble);
      }
      preamble.push_back(std::move(*line));
    }
    for (const Line& line : preamble) refuse_partial_header(line);
    throw ParseError(
        file_.name(), preamble.empty() ? 0 : preamble[0].number,
        fmt::format("no header names the columns {}, and no row starts with {} numbers",
                    required_names(), required_.size()));
  }

 private:
  /// Skips lines with nothing but delimiters.
  std::optional<Line> next_line() {
    while (true) {
      const Index offset = reader_.offset();
      std::optional<std::string> text = reader_.next();
      if (!text) return std::nullopt;
      if (text->find_first_not_of(" \t,;|\"") != std::string::npos)
        return Line{text->append(16, '\n'), offset, reader_.line()};
    }
  }

  std::string required_names() const {
    std::string names;
    for (const auto& choices : required_)
      names.append(names.empty() ? "" : ", ").append(choices[0]);
    return names;
  }

  std::optional<TableLayout> as_header(const Line& line, char delimiter) const {
    TableLayout layout{.delimiter = delimiter,
                       .columns = split_header(line, delimiter),
                       .header_line = line.number};
    layout.required = layout.find_all(required_);
    return std::ranges::count(layout.required, -1) == 0 ? std::optional(std::move(layout))
                                                        : std::nullopt;
  }

  static bool has_numbers(const std::vector<TableColumn>& row, const std::vector<int>& columns) {
    return std::ranges::all_of(
        columns, [&](int column) { return column < std::ssize(row) && row[column].numeric; });
  }

  /// A title can name the columns too, so a later header takes an earlier one's place.
  TableLayout find_first_row(TableLayout layout, bool in_comment) {
    start_after_last_line(layout);
    while (std::optional<Line> line = next_line()) {
      if (line->number == layout.header_line + 1 && take_units(*line, layout)) continue;
      const auto other_header = std::ranges::find_if(
          table_delimiters, [&](char d) { return as_header(*line, d).has_value(); });
      if (other_header != table_delimiters.end()) {
        layout = as_header(*line, *other_header).value_or(layout);
        in_comment = line->is_comment();
        start_after_last_line(layout);
        continue;
      }
      if (!FieldCursor(line->text.data(), layout.delimiter).is_row()) continue;
      if (layout.warning.empty() && std::ranges::none_of(line->text, is_digit) &&
          !has_numbers(split(line->text.data(), layout.delimiter), layout.required)) {
        layout.warning = describe_skipped(*line);
        start_after_last_line(layout);
        continue;
      }
      if (line->is_count() && required_.size() > 1 && line->number == layout.header_line + 1) {
        start_after_last_line(layout);
        continue;
      }
      take_first_row(*line, layout);
      if (in_comment) return check_comment_header(std::move(layout), *line);
      return layout;
    }
    layout.has_rows = false;
    return layout;
  }

  /// Returns whether the line gives the columns' units, such as "nm,m" or "[nm],[-]".
  bool take_units(const Line& line, TableLayout& layout) const {
    const std::size_t start = line.is_comment() ? line.text.find_first_not_of("#/ ") : 0;
    std::vector<TableColumn> fields = split(&line.text[start], layout.delimiter);
    bool has_brackets = false;
    for (TableColumn& field : fields) {
      if (field.numeric) return false;
      if (!field.name.starts_with('[') && !field.name.starts_with('(')) continue;
      field.name = unit_of_column(field.name);
      has_brackets = true;
    }
    if (fields.size() > layout.columns.size() ||
        (!has_brackets && std::ranges::none_of(fields, is_unit)))
      return false;
    for (std::size_t i = 0; i < fields.size(); ++i) layout.columns[i].unit = fields[i].name;
    if (!line.is_comment()) layout.warning = describe_skipped(line);
    start_after_last_line(layout);
    return true;
  }

  void take_first_row(const Line& line, TableLayout& layout) const {
    for (const int column : layout.required) {
      const std::string name = plain_column_name(layout.columns[column].name);
      if (std::ranges::count(layout.columns, name,
                             [](const TableColumn& c) { return plain_column_name(c.name); }) > 1) {
        throw ParseError(file_.name(), layout.header_line,
                         fmt::format("two columns are called {}", name));
      }
    }
    // A header that was typed as a comment may have another delimiter than its rows.
    std::vector<TableColumn> row = split(line.text.data(), layout.delimiter);
    for (const char delimiter : table_delimiters) {
      std::vector<TableColumn> other = split(line.text.data(), delimiter);
      if (has_numbers(row, layout.required) || other.size() != layout.columns.size() ||
          !has_numbers(other, layout.required))
        continue;
      layout.delimiter = delimiter;
      row = std::move(other);
    }
    for (std::size_t i = 0; i < layout.columns.size(); ++i) {
      layout.columns[i].numeric = i >= row.size() || row[i].numeric || row[i].name.empty();
    }
  }

  /// A comment may only be talking about the columns.
  TableLayout check_comment_header(TableLayout layout, const Line& first_row) const {
    const std::size_t width = split(first_row.text.data(), layout.delimiter).size();
    if (width == layout.columns.size()) {
      if (std::ranges::min(layout.required) > 0)
        layout.warning =
            fmt::format("the comment on line {} is read as the header", layout.header_line);
      return layout;
    }
    for (const char delimiter : table_delimiters) {
      std::optional<TableLayout> bare = as_first_row(first_row, delimiter);
      if (!bare) continue;
      bare->warning = fmt::format(
          "the comment on line {} does not fit the rows, so their first numbers are read as {}",
          layout.header_line, required_names());
      return std::move(*bare);
    }
    return layout;
  }

  void start_after_last_line(TableLayout& layout) const {
    layout.offset = reader_.offset();
    layout.earlier_lines = reader_.line();
  }

  std::optional<TableLayout> as_first_row(const Line& line, char delimiter) const {
    TableLayout layout{.delimiter = delimiter,
                       .columns = split(line.text.data(), delimiter),
                       .offset = line.offset,
                       .earlier_lines = line.number - 1};
    // Spreadsheets keep empty columns on the left, but tabs there may be an indent.
    int first = 0;
    while (delimiter != '\t' && first < std::ssize(layout.columns) &&
           layout.columns[first].name.empty())
      ++first;
    // Surveyors label their points. With blanks between fields, such a line could be a title.
    const int margin = first;
    if (delimiter != blanks_delimiter && first < std::ssize(layout.columns) &&
        !layout.columns[first].numeric && !layout.columns[first].name.empty() &&
        !line.starts_like_number() && !line.is_comment()) {
      ++first;
    }
    for (int k = 0; k < std::ssize(required_); ++k) layout.required.push_back(first + k);
    if (!has_numbers(layout.columns, layout.required)) return std::nullopt;
    if (std::ssize(layout.columns) > margin + known_width_) {
      layout.warning =
          fmt::format("no header names the {} columns, so the first numbers are read as {}",
                      layout.columns.size() - margin, required_names());
    }
    // pandas names columns 0, 1, 2, and leaves a corner empty above its row numbers.
    int number = 0;
    if (std::all_of(layout.columns.begin() + first, layout.columns.end(),
                    [&](const TableColumn& c) { return c.name == std::to_string(number++); }) &&
        delimiter == ',') {
      layout.warning =
          fmt::format("line {}, {}, is read as {}", line.number, excerpt(line.content()),
                      margin == 1 ? "a header" : "a row, but may be a header");
      if (margin == 1) start_after_last_line(layout);
    }
    for (int i = 0; i < std::ssize(layout.columns); ++i)
      layout.columns[i] = {"", i >= first && layout.columns[i].numeric};
    return layout;
  }

  void refuse_partial_header(const Line& line) const {
    for (const char delimiter : table_delimiters) {
      const std::vector<int> found =
          TableLayout{.columns = split_header(line, delimiter)}.find_all(required_);
      if (std::ranges::count(found, -1) != 1 || found.size() < 2) continue;
      throw ParseError(file_.name(), line.number,
                       fmt::format("the header has no column {}",
                                   required_[std::ranges::find(found, -1) - found.begin()][0]));
    }
  }

  /// Lines above a table with no header are titles, unless they look like damaged rows or a header
  /// with other names.
  TableLayout check_preamble(TableLayout layout, const std::vector<Line>& preamble) const {
    const auto is_damaged_row = [](const Line& line) {
      return line.starts_like_number() && !line.is_count();
    };
    const auto damaged_rows = std::ranges::count_if(preamble, is_damaged_row);
    for (const Line& line : preamble) {
      if (!FieldCursor(line.text.data(), layout.delimiter).is_row()) continue;
      refuse_partial_header(line);
      const std::vector<TableColumn> fields = split(line.text.data(), layout.delimiter);
      const auto numbers = std::ranges::count(fields, true, &TableColumn::numeric);
      const bool fits = fields.size() == layout.columns.size();
      // One line that starts with a number may be a date.
      if ((numbers >= 2 && (fits || numbers == std::ssize(fields))) ||
          (is_damaged_row(line) && damaged_rows > 1)) {
        layout.offset = line.offset;
        layout.earlier_lines = line.number - 1;
        break;
      }
      if (!is_damaged_row(line) && (!fits || &line != &preamble.back())) continue;
      if (fits && fields.size() > required_.size() && layout.delimiter != blanks_delimiter) {
        throw ParseError(file_.name(), line.number,
                         fmt::format("the header does not name the columns {}", required_names()));
      }
      layout.warning = fmt::format("line {}, {}, is skipped, and the first columns are read as {}",
                                   line.number, excerpt(line.content()), required_names());
    }
    return layout;
  }

  const InputFile& file_;
  const ColumnNames& required_;
  int known_width_;
  LineReader reader_;
};

}  // namespace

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

int TableLayout::find(std::string_view name) const {
  const auto found = std::ranges::find(
      columns, name, [](const TableColumn& column) { return plain_column_name(column.name); });
  return found == columns.end() ? -1 : static_cast<int>(found - columns.begin());
}

std::vector<int> TableLayout::find_all(const ColumnNames& wanted) const {
  std::vector<int> found(wanted.size(), -1);
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    for (const std::string_view name : wanted[k]) found[k] = found[k] < 0 ? find(name) : found[k];
  }
  std::vector<int> others;
  for (int column = 0; column < std::ssize(columns); ++column) {
    if (!columns[column].name.empty() && std::ranges::count(found, column) == 0)
      others.push_back(column);
  }
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    if (found[k] < 0 && wanted[k].back() == any_other_name && others.size() == 1 &&
        std::ranges::count(found, -1) == 1)
      found[k] = others[0];
  }
  return found;
}

std::string plain_column_name(std::string_view name) {
  for (const std::string_view wide_blank : {"\xC2\xA0", "\xEF\xBB\xBF"}) {
    if (name.starts_with(wide_blank)) name.remove_prefix(wide_blank.size());
    if (name.ends_with(wide_blank)) name.remove_suffix(wide_blank.size());
  }
  std::string plain = lower_case(trimmed(name.substr(0, name.find_first_of("([/"))));
  for (const std::string_view unit : unit_suffixes) {
    if (plain.ends_with(unit)) plain.resize(plain.size() - unit.size());
  }
  return plain;
}

std::string unit_of_column(std::string_view name) {
  if (const std::size_t open = name.find_first_of("([/"); open != std::string_view::npos) {
    const std::string_view rest = name.substr(open + 1);
    return lower_case(trimmed(rest.substr(0, rest.find_last_of(")]"))));
  }
  const std::string plain = lower_case(trimmed(name));
  const auto* suffix = std::ranges::find_if(
      unit_suffixes, [&](std::string_view unit) { return plain.ends_with(unit); });
  return suffix == unit_suffixes.end() ? "" : std::string(suffix->substr(1));
}

ColumnNames point_columns() {
  return {{"x", "query_x", "point_x", "points_x", "pos_x", "position_x", "points:0", "points_0",
           "easting"},
          {"y", "query_y", "point_y", "points_y", "pos_y", "position_y", "points:1", "points_1",
           "northing"},
          {"z", "query_z", "point_z", "points_z", "pos_z", "position_z", "points:2", "points_2",
           "elevation", "elev", "height", "altitude", "alt"}};
}

TableLayout find_table_layout(const InputFile& file, const ColumnNames& required, int known_width) {
  return LayoutFinder(file, required, known_width).find();
}

}  // namespace trilume
