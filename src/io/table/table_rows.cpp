#include "io/table/table_rows.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace trilume {
namespace {

/// Calls `visit(line)` for each row, until it returns false.
void for_each_row(const InputFile& file, const TableLayout& layout,
                  FunctionRef<bool(const TableLine&)> visit) {
  LineReader reader(file, file.size());
  while (const std::optional<TableLine> line = next_table_line(reader)) {
    const FieldCursor cursor = line->cursor(layout.delimiter);
    if (line->offset == layout.footer_offset) return;
    if (line->offset >= layout.offset && cursor.is_row() && !layout.totals.matches(cursor) &&
        !visit(*line))
      return;
  }
}

/// Returns the rows in the file's last few thousand bytes, the last first.
std::vector<TableLine> last_rows_of(const InputFile& file, char delimiter) {
  const Index start = std::max<Index>(file.size() - 4096, 0);
  std::string tail = file.read_up_to(start, file.size() - start);
  std::vector<TableLine> rows;
  for (std::size_t before = 0; (before = tail.find_last_of("\r\n")) != std::string::npos;) {
    TableLine line(tail.substr(before + 1));
    line.offset = start + static_cast<Index>(before) + 1;
    if (line.cursor(delimiter).is_row()) rows.push_back(std::move(line));
    tail.resize(before);
  }
  return rows;
}

std::string text_at(const std::vector<TableColumn>& row, int column) {
  return column < std::ssize(row) ? row[column].name : "";
}

/// Whether a row's first text is one of the `words`, which bars part.
bool has_label(const TableLine& row, char delimiter, const char* words) {
  const char* at = row.cursor(delimiter).at();
  while (*at == delimiter || *at == '"') ++at;
  if (!skip_any_word(at, words)) return false;
  while (*at == ':' || *at == '.' || (*at == ' ' && delimiter != blanks_delimiter)) ++at;
  return *at == delimiter || *at == '"' || *at == '(' || *at == '\t';
}

/// Returns half a unit in a number's last decimal place, or 0 for a whole number.
double rounding_of(std::string_view number) {
  const std::size_t mark = number.find_first_of(".,");
  return mark == std::string_view::npos
             ? 0
             : 0.5 * std::pow(10.0, -static_cast<double>(number.size() - mark - 1));
}

bool is_unlabelled_totals(const InputFile& file, const TableLayout& layout,
                          const TableLine& first_row, const TableLine& last_row) {
  const int label = layout.totals.label_field;
  const std::vector<TableColumn> totals = last_row.fields(layout.delimiter);
  if (std::ranges::count(layout.required, label) > 0 || !text_at(totals, label).empty() ||
      text_at(first_row.fields(layout.delimiter), label).empty())
    return false;
  std::vector<double> sums(layout.required.size());
  Index rows = 0;
  bool are_all_labelled = true;
  for_each_row(file, layout, [&](const TableLine& line) {
    if (line.offset == last_row.offset) return false;
    const std::vector<TableColumn> row = line.fields(layout.delimiter);
    are_all_labelled = !text_at(row, label).empty();
    for (std::size_t k = 0; k < sums.size(); ++k)
      sums[k] += number_in(text_at(row, layout.required[k])).value_or(NAN);
    ++rows;
    return are_all_labelled;
  });
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const std::string text = text_at(totals, layout.required[k]);
    const double slack =
        rounding_of(text) * std::sqrt(static_cast<double>(rows)) + 1e-9 * std::fabs(sums[k]);
    if (!(std::fabs(number_in(text).value_or(NAN) - sums[k]) <= slack)) return false;
  }
  // The centre of a symmetric set of points is their sum too.
  return are_all_labelled && rows > 1 && std::ranges::count(sums, 0) < std::ssize(sums);
}

/// Whether a number has one to three digits that do not start with 0, a mark, and three more.
bool looks_grouped(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  return number.size() >= 5 && number.size() <= 7 && number[0] != '0' &&
         number.find_first_of(".,") == number.size() - 4 &&
         std::ranges::count_if(number, is_digit) == std::ssize(number) - 1;
}

}  // namespace

Index line_of_row(const InputFile& file, const TableLayout& layout, Index row) {
  Index found = 0;
  for_each_row(file, layout, [&](const TableLine& line) {
    if (row == 0) found = line.number;
    return row-- > 0;
  });
  return found;
}

Index find_footer(const InputFile& file, const TableLayout& layout, const TableLine& first_row) {
  constexpr const char* statistics =
      "mean|average|avg|median|std dev|std|stdev|stddev|count|all|overall|mittelwert|moyenne";
  const char delimiter = layout.delimiter;
  const std::vector<TableLine> rows = last_rows_of(file, delimiter);
  if (rows.empty()) return -1;
  if (is_unlabelled_totals(file, layout, first_row, rows[0])) return rows[0].offset;
  Index footer = -1;
  bool has_statistic = false;
  for (const TableLine& row : rows) {
    const bool is_statistic =
        has_label(row, delimiter, statistics) || layout.totals.matches(row.cursor(delimiter));
    // By themselves, "min" and "max" are the corners of a box.
    if (!is_statistic && !has_label(row, delimiter, "min|max|minimum|maximum")) break;
    has_statistic = has_statistic || is_statistic;
    footer = row.offset;
  }
  if (!has_statistic || footer <= first_row.offset) return -1;
  if (footer == rows[0].offset && layout.totals.matches(rows[0].cursor(delimiter))) return footer;
  // Such a word higher up is a name or a grade.
  bool is_name = false;
  for_each_row(file, layout, [&](const TableLine& row) {
    is_name = row.offset < footer && has_label(row, delimiter, statistics);
    return row.offset < footer && !is_name;
  });
  return is_name ? -1 : footer;
}

std::vector<GroupedNumber> find_grouped_numbers(const InputFile& file, const TableLayout& layout) {
  std::vector<GroupedNumber> found;
  bool is_decimal = false;
  Index row = 0;
  for_each_row(file, layout, [&](const TableLine& line) {
    const std::vector<TableColumn> fields = line.fields(layout.delimiter);
    for (int column = 0; column < std::ssize(fields); ++column) {
      const std::string& text = fields[column].name;
      const std::size_t mark = text.find_first_of(".,");
      if (!fields[column].numeric || mark == std::string::npos) continue;
      // Semicolons go with decimal commas. Commas go with decimal points, so that there only whole
      // thousands raise a doubt.
      is_decimal = is_decimal || !looks_grouped(text) ||
                   (layout.delimiter == ';' && text[mark] == ',') ||
                   (layout.delimiter == ',' && text[mark] == '.' && !text.ends_with("000"));
      found.push_back({row, column, text});
    }
    ++row;
    return !is_decimal;
  });
  return is_decimal ? std::vector<GroupedNumber>() : found;
}

}  // namespace trilume
