#include "io/table/table_layout.h"

#include <algorithm>
#include <deque>
#include <set>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/table/table_lines.h"
#include "io/table/table_rows.h"

namespace trilume {
namespace {

constexpr Index max_preamble_bytes = 4 << 20;

/// Whether the line is a count of the rows that follow, as in PTS files and some headers.
bool is_count(const TableLine& line) {
  return std::ranges::all_of(trimmed(line.content()), is_digit);
}

bool starts_like_number(const TableLine& line) {
  const std::size_t first = line.text.find_first_not_of(" \t\"+-.");
  return is_digit(line.text[first]) || is_typeset_minus(&line.text[first]);
}

Index count_numbers(const std::vector<TableColumn>& row) {
  return std::ranges::count(row, true, &TableColumn::numeric);
}

bool has_numbers(const std::vector<TableColumn>& row, const std::vector<int>& columns) {
  return std::ranges::all_of(
      columns, [&](int column) { return column < std::ssize(row) && row[column].numeric; });
}

void start_after(const TableLine& line, TableLayout& layout) {
  layout.offset = line.end;
  layout.earlier_lines = line.number;
}

bool has_all(const std::vector<int>& columns) { return std::ranges::count(columns, -1) == 0; }

class LayoutFinder {
 public:
  LayoutFinder(const InputFile& file, const WantedColumns& required, int known_width,
               const WantedColumns& optional)
      : file_(file),
        required_(required),
        chooser_(required, optional),
        known_width_(known_width),
        reader_(file, max_preamble_bytes) {}

  TableLayout find() {
    if (std::optional<TableLayout> layout = from_declarations()) return std::move(*layout);
    for (std::size_t at = 0; line_at(at) != nullptr; ++at) {
      if (std::optional<TableLayout> layout = as_header(at))
        return find_first_row(std::move(*layout), at, lines_[at].is_comment());
      if (std::optional<TableLayout> layout = as_first_row(lines_[at]))
        return read_by_position(std::move(*layout), at);
    }
    for (const TableLine& line : lines_) refuse_partial_header(line);
    refuse(lines_.empty() ? 0 : lines_[0].number,
           fmt::format("no header names the columns {}, and no row starts with {} numbers",
                       required_names(), required_.size()));
  }

 private:
  [[noreturn]] void refuse(Index line, const std::string& cause) const {
    throw ParseError(file_.name(), line, cause);
  }

  /// Returns a line by its index among those that hold something, or null past the last.
  const TableLine* line_at(std::size_t at) {
    while (at >= lines_.size()) {
      std::optional<TableLine> line = next_table_line(reader_);
      if (!line) return nullptr;
      lines_.push_back(std::move(*line));
    }
    return &lines_[at];
  }

  /// Returns the number of fields in the first line past `at` that could be a row, or 0.
  std::size_t width_below(std::size_t at) {
    if (sample_row_ > at) return sample_width_;
    sample_width_ = 0;
    for (sample_row_ = at + 1; const TableLine* line = line_at(sample_row_); ++sample_row_) {
      if (line->is_comment()) continue;
      const std::vector<TableColumn> row = line->fields(
          best_delimiter([&](char delimiter) { return count_numbers(line->fields(delimiter)); }));
      if (count_numbers(row) >= std::ssize(required_)) return sample_width_ = row.size();
    }
    return 0;
  }

  std::string required_names() const {
    std::string names;
    for (const WantedColumn& column : required_)
      names.append(names.empty() ? "" : ", ").append(column.names[0]);
    return names;
  }

  /// Reads the comments that give a column each: Geant4's "#column double x", with its
  /// "#separator 44", or "# Column 1: x".
  std::optional<TableLayout> from_declarations() {
    TableLayout layout;
    bool is_typed = false;
    std::size_t last = 0;
    for (std::size_t at = 0; line_at(at) != nullptr && lines_[at].is_comment(); ++at) {
      std::string_view rest = lines_[at].prose();
      const std::string keyword = lower_case(take_word(rest));
      const std::string_view second = take_word(rest);
      const double code = number_in(second).value_or(0);
      if (keyword == "separator" && code >= '\t' && code <= '~')
        layout.delimiter = static_cast<char>(code);
      const bool has_type = lines_[at].text.starts_with("#column ");
      if (keyword != "column" || rest.empty() || !(has_type || is_digit(second[0]))) continue;
      is_typed = !is_digit(second[0]) && !layout.columns.empty();
      if (layout.columns.empty()) layout.header_line = lines_[at].number;
      layout.columns.push_back({std::string(rest)});
      last = at;
    }
    layout.required = chooser_.find_required(layout.columns);
    if (layout.columns.empty() || (!is_typed && layout.columns.size() != width_below(last)))
      return std::nullopt;
    if (!has_all(layout.required)) {
      if (!is_typed) return std::nullopt;
      refuse_missing(layout.required, layout.header_line);
    }
    for (std::size_t at = 0; at <= last; ++at) {
      if (lower_case(lines_[at].prose()).starts_with("column")) used_.insert(lines_[at].number);
    }
    return find_first_row(std::move(layout), last, false);
  }

  std::optional<TableLayout> as_header(std::size_t at) {
    const TableLine& line = lines_[at];
    for (const char delimiter : table_delimiters) {
      const std::size_t width = delimiter == blanks_delimiter ? width_below(at) : 0;
      TableLayout layout{.delimiter = delimiter,
                         .columns = split_header(line, delimiter, width, chooser_),
                         .header_line = line.number};
      if (layout.columns.size() < required_.size()) continue;
      layout.required = chooser_.find_required(layout.columns);
      if (has_all(layout.required)) return layout;
    }
    return std::nullopt;
  }

  /// A title can name the columns too, so a later header takes an earlier one's place.
  TableLayout find_first_row(TableLayout layout, std::size_t header, bool in_comment) {
    start_after(lines_[header], layout);
    std::size_t at = header + 1;
    for (; line_at(at) != nullptr; ++at) {
      const TableLine& line = lines_[at];
      if (take_units(line, layout.columns)) {
        skip_units(line, layout);
        continue;
      }
      if (auto other = in_comment || !line.is_comment() ? as_header(at) : std::nullopt) {
        layout = std::move(*other);
        in_comment = line.is_comment();
        header = at;
        start_after(line, layout);
        continue;
      }
      if (!line.cursor(layout.delimiter).is_row()) continue;
      if (layout.warning.empty() && std::ranges::none_of(line.text, is_digit) &&
          !has_numbers(line.fields(layout.delimiter), layout.required)) {
        if (at == header + 1) take_unknown_units(line, layout);
        layout.warning = fmt::format("line {}, {}, has no numbers and is skipped", line.number,
                                     excerpt(line.content()));
      } else if (!is_count(line) || required_.size() == 1 || at != header + 1) {
        break;
      }
      start_after(line, layout);
    }
    layout.has_rows = line_at(at) != nullptr;
    used_.insert(layout.header_line);
    if (layout.has_rows) take_first_row(lines_[at], layout);
    if (layout.has_rows && in_comment) {
      if (auto bare = check_comment_header(layout, at)) return std::move(*bare);
    }
    for (std::size_t above = 0; above < header; ++above) take_units(lines_[above], layout.columns);
    choose(layout.header_line, layout,
           [&] { return chooser_.choose_by_name(layout.columns, notes_before(at)); });
    return with_totals(std::move(layout), at);
  }

  /// Returns whether the line is a row of units, such as "nm,m" or "[nm] [-]", and if so gives them
  /// to the columns.
  bool take_units(const TableLine& line, std::vector<TableColumn>& columns) {
    for (const char delimiter : table_delimiters) {
      const std::vector<TableColumn> units = split_units(line, delimiter);
      const auto known = std::ranges::count_if(units, [](const TableColumn& unit) {
        return !unit.unit.empty() && !unit.numeric &&
               (find_unit(unit.unit) || (unit.unit != unit.name && !is_digit(unit.unit[0])));
      });
      const auto blank = std::ranges::count_if(
          units, [](const TableColumn& unit) { return unit.unit.empty() || unit.unit == "1"; });
      // Only delimiters show which columns a short row leaves out. One unit alone is for all.
      const bool fits = units.size() == columns.size() ||
                        (units.size() < columns.size() && delimiter != blanks_delimiter &&
                         line.content().find(delimiter) != std::string_view::npos);
      if (!fits || known == 0 || known + blank < std::ssize(units) || count_numbers(units) > 1)
        continue;
      for (std::size_t i = 0; i < units.size(); ++i) columns[i].unit = units[i].unit;
      used_.insert(line.number);
      return true;
    }
    return false;
  }

  /// Text right below the header is taken for units even if some are not known, since it is wrong
  /// to read on without them.
  void take_unknown_units(const TableLine& line, TableLayout& layout) {
    const std::vector<TableColumn> units = split_units(line, layout.delimiter);
    if (units.size() > layout.columns.size() || units.size() < 2 ||
        (layout.delimiter == blanks_delimiter && units.size() < layout.columns.size()))
      return;
    for (std::size_t i = 0; i < units.size(); ++i) layout.columns[i].unit = units[i].unit;
    used_.insert(line.number);
  }

  void skip_units(const TableLine& line, TableLayout& layout) const {
    if (!line.is_comment() && required_[0].unit == model_unit) {
      layout.warning = fmt::format("line {}, {}, gives units, but the numbers stay as they are",
                                   line.number, excerpt(line.content()));
    }
    start_after(line, layout);
  }

  void take_first_row(const TableLine& line, TableLayout& layout) const {
    // A header that was typed as a comment may have another delimiter than its rows.
    std::vector<TableColumn> row = line.fields(layout.delimiter);
    for (const char delimiter : table_delimiters) {
      std::vector<TableColumn> other = line.fields(delimiter);
      if (has_numbers(row, layout.required) || other.size() != layout.columns.size() ||
          !has_numbers(other, layout.required))
        continue;
      layout.delimiter = delimiter;
      row = std::move(other);
    }
    for (std::size_t i = 0; i < layout.columns.size(); ++i) {
      layout.columns[i].numeric = i >= row.size() || row[i].numeric || row[i].name.empty();
      if (layout.columns[i].numeric || required_[0].unit == model_unit) continue;
      const std::vector<std::string> words = ColumnName(layout.columns[i].name).words;
      if (!words.empty() && words.back().starts_with("unit") && find_unit(row[i].name)) {
        refuse(
            layout.header_line,
            fmt::format("the column {} is not read; give units in the header, as in '{} [{}]'",
                        excerpt(layout.columns[i].name), required_.back().names[0], row[i].name));
      }
    }
  }

  /// A comment may only be talking about the columns. Returns the layout by position if it is.
  std::optional<TableLayout> check_comment_header(TableLayout& layout, std::size_t first_row) {
    const auto [first, last] = std::ranges::minmax(layout.required);
    if (lines_[first_row].fields(layout.delimiter).size() == layout.columns.size()) {
      if (first > 0)
        layout.warning =
            fmt::format("the comment on line {} is read as the header", layout.header_line);
      return std::nullopt;
    }
    std::optional<TableLayout> bare = as_first_row(lines_[first_row]);
    if (!bare) return std::nullopt;
    bare->warning = fmt::format(
        "the comment on line {} does not fit the rows, so their first numbers are read as {}",
        layout.header_line, required_names());
    // A list of names within it must still agree with their places.
    std::vector<TableColumn> names(bare->columns.size());
    const auto tells = [&](Index k) {
      return k >= 0 && k < std::ssize(layout.columns) &&
             chooser_.is_telling(ColumnName(layout.columns[k].name));
    };
    if (last - first < std::ssize(required_)) {
      Index k = tells(first - 1) ? first - 1 : first;
      for (std::size_t i = bare->required[0]; i < names.size() && tells(k); ++i)
        names[i] = layout.columns[k++];
    }
    used_.erase(layout.header_line);
    return finish_by_position(std::move(*bare), names, layout.header_line, first_row);
  }

  std::optional<TableLayout> as_first_row(const TableLine& line) const {
    for (const char delimiter : table_delimiters) {
      if (std::optional<TableLayout> layout = as_first_row(line, delimiter)) return layout;
    }
    return std::nullopt;
  }

  std::optional<TableLayout> as_first_row(const TableLine& line, char delimiter) const {
    TableLayout layout{.delimiter = delimiter,
                       .columns = line.fields(delimiter),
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
        !starts_like_number(line) && !line.is_comment()) {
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
      if (margin == 1) start_after(line, layout);
    }
    for (int i = 0; i < std::ssize(layout.columns); ++i)
      layout.columns[i] = {"", i >= first && layout.columns[i].numeric};
    return layout;
  }

  [[noreturn]] void refuse_missing(const std::vector<int>& found, Index line) const {
    refuse(line, fmt::format("the header has no column {}",
                             required_[std::ranges::find(found, -1) - found.begin()].names[0]));
  }

  void refuse_partial_header(const TableLine& line) const {
    for (const char delimiter : table_delimiters) {
      const std::vector<int> found =
          chooser_.find_required(split_header(line, delimiter, 0, chooser_));
      if (std::ranges::count(found, -1) == 1 && found.size() > 1)
        refuse_missing(found, line.number);
    }
  }

  /// Returns the names in a line that has one for each column, where enough of them are telling.
  std::vector<TableColumn> telling_names(const TableLine& line, std::size_t width) const {
    // "Length vs wavelength" is a plot's title, and names the second column first.
    for (const std::string_view word : {" vs ", " vs. ", " versus ", " against "}) {
      if (line.text.find(word) != std::string::npos) return {};
    }
    for (const char delimiter : table_delimiters) {
      std::vector<TableColumn> names = split_header(line, delimiter, width, chooser_);
      const auto tells = [&](const TableColumn& c) {
        return chooser_.is_telling(ColumnName(c.name));
      };
      if (names.size() == width && count_numbers(names) == 0 &&
          std::ranges::count_if(names, tells) >= std::ssize(required_))
        return names;
    }
    return {};
  }

  /// Lines above a table with no header are titles, unless they look like damaged rows or a header
  /// with other names.
  TableLayout read_by_position(TableLayout layout, std::size_t first_row) {
    const auto is_damaged_row = [](const TableLine& line) {
      return starts_like_number(line) && !is_count(line);
    };
    const std::ranges::subrange preamble(lines_.begin(),
                                         lines_.begin() + static_cast<Index>(first_row));
    const auto damaged_rows = std::ranges::count_if(preamble, is_damaged_row);
    std::vector<TableColumn> names(layout.columns.size());
    const TableLine* header = nullptr;
    const TableLine* last_title = nullptr;
    for (const TableLine& line : preamble) {
      if (take_units(line, names)) continue;
      std::vector<TableColumn> fields = telling_names(line, names.size());
      const bool is_telling = !fields.empty();
      if (line.cursor(layout.delimiter).is_row()) {
        refuse_partial_header(line);
        if (!is_telling) fields = line.fields(layout.delimiter);
        const Index numbers = count_numbers(fields);
        // One line that starts with a number may be a date.
        if ((numbers >= 2 && (fields.size() == names.size() || numbers == std::ssize(fields))) ||
            (is_damaged_row(line) && damaged_rows > 1)) {
          layout.offset = line.offset;
          layout.earlier_lines = line.number - 1;
          break;
        }
        last_title = fields.size() == names.size() || is_damaged_row(line) ? &line : nullptr;
        if (is_damaged_row(line)) warn_of_skipped(line, layout);
      }
      const bool is_plain_header = last_title == &line && layout.delimiter != blanks_delimiter &&
                                   fields.size() == names.size() && !line.is_comment();
      if (!is_telling && !is_plain_header) continue;
      header = &line;
      for (std::size_t i = 0; i < names.size(); ++i) names[i].name = fields[i].name;
    }
    if (last_title != nullptr) warn_of_skipped(*last_title, layout);
    if (header != nullptr) {
      require_known_places(layout, names, *header, header == last_title);
      used_.insert(header->number);
    }
    return finish_by_position(std::move(layout), names, header == nullptr ? 0 : header->number,
                              first_row);
  }

  void warn_of_skipped(const TableLine& line, TableLayout& layout) const {
    layout.warning = fmt::format("line {}, {}, is skipped, and the first columns are read as {}",
                                 line.number, excerpt(line.content()), required_names());
  }

  /// Refuses a header with other names if its table has more columns than the required ones, and
  /// so might hold them elsewhere or hold other things.
  void require_known_places(const TableLayout& layout, const std::vector<TableColumn>& names,
                            const TableLine& header, bool is_last_title) const {
    bool is_doubtful = is_last_title && names.size() > required_.size() &&
                       layout.delimiter != blanks_delimiter && !header.is_comment();
    const Index end = std::min<Index>(std::ssize(names), layout.required[0] + known_width_);
    for (Index i = layout.required.back() + 1; i < end; ++i)
      is_doubtful = is_doubtful || !chooser_.knows(ColumnName(names[i].name));
    if (is_doubtful)
      refuse(header.number,
             fmt::format("the header does not name the columns {}", required_names()));
  }

  TableLayout finish_by_position(TableLayout layout, const std::vector<TableColumn>& names,
                                 Index names_line, std::size_t first_row) {
    choose(names_line, layout, [&] {
      return chooser_.choose_by_position(names, layout.required[0], known_width_,
                                         notes_before(first_row));
    });
    return with_totals(std::move(layout), first_row);
  }

  void choose(Index line, TableLayout& layout, FunctionRef<std::vector<ColumnChoice>()> how) const {
    try {
      layout.choices = how();
    } catch (const ArgumentError& error) {
      refuse(line, error.what());
    }
  }

  std::vector<std::string> notes_before(std::size_t first_row) const {
    std::vector<std::string> notes;
    for (std::size_t at = 0; at < first_row; ++at) {
      if (!used_.contains(lines_[at].number)) notes.emplace_back(lines_[at].prose());
    }
    return notes;
  }

  /// Rows are totals only beside others that are not.
  TableLayout with_totals(TableLayout layout, std::size_t first_row) {
    const auto is_label = [](const TableColumn& column) { return !column.numeric; };
    const auto label = std::ranges::find_if(layout.columns, is_label);
    const TotalsRule rule{
        label == layout.columns.end() ? 0 : static_cast<int>(label - layout.columns.begin())};
    for (std::size_t at = first_row; const TableLine* line = line_at(at); ++at) {
      const FieldCursor cursor = line->cursor(layout.delimiter);
      if (!cursor.is_row() || rule.matches(cursor)) continue;
      layout.totals = rule;
      layout.footer_offset = find_footer(file_, layout, *line);
      break;
    }
    return layout;
  }

  const InputFile& file_;
  const WantedColumns& required_;
  ColumnChooser chooser_;
  int known_width_;
  LineReader reader_;
  std::deque<TableLine> lines_;
  /// The numbers of the lines that gave names or units. The others above the rows are notes.
  std::set<Index> used_;
  /// What `width_below` found last.
  std::size_t sample_row_ = 0;
  std::size_t sample_width_ = 0;
};

}  // namespace

int TableLayout::find(std::string_view name) const {
  const std::string key = ColumnName(name).key;
  const auto found = std::ranges::find_if(columns, [&](const TableColumn& column) {
    const ColumnName given(column.name);
    return given.key == key || (given.stem == key && (given.unit.size() > 1 || given.unit == "m"));
  });
  return found == columns.end() ? -1 : static_cast<int>(found - columns.begin());
}

TableLayout find_table_layout(const InputFile& file, const WantedColumns& required, int known_width,
                              const WantedColumns& optional) {
  return LayoutFinder(file, required, known_width, optional).find();
}

}  // namespace trilume
