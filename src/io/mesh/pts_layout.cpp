#include "io/mesh/pts_layout.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/core/vec.h"

#include "core/text.h"
#include "io/table/table_lines.h"

namespace trilume {
namespace {

using SampleRows = std::vector<std::vector<double>>;

struct ScanStart {
  /// The count on the line above the first row.
  std::optional<std::uint64_t> count;
  SampleRows rows;
};

ScanStart read_scan_start(const InputFile& file, const TableLayout& layout) {
  constexpr std::size_t most_rows = 256;
  constexpr Index most_bytes = 1 << 16;
  ScanStart start;
  LineReader reader(file, layout.offset + most_bytes);
  while (start.rows.size() < most_rows) {
    const std::optional<TableLine> line = next_table_line(reader);
    if (!line) break;
    const FieldCursor cursor = line->cursor(layout.delimiter);
    if (line->offset < layout.offset) {
      if (line->is_comment()) continue;
      start.count.reset();
      if (cursor.is_count())
        std::from_chars(cursor.at(), &line->text.back(), start.count.emplace());
      continue;
    }
    std::vector<double> row;
    for (const TableColumn& field : line->fields(layout.delimiter))
      row.push_back(number_in(field.name).value_or(NAN));
    if (row.size() == layout.columns.size() &&
        std::ranges::all_of(row, [](double value) { return std::isfinite(value); }))
      start.rows.push_back(std::move(row));
  }
  return start;
}

Vec3d triple_at(const std::vector<double>& row, std::size_t first) {
  return {row[first], row[first + 1], row[first + 2]};
}

/// Normals have unit length, or are zero where there is none.
bool are_normals(const SampleRows& rows, std::size_t first) {
  bool has_unit = false;
  for (const std::vector<double>& row : rows) {
    const double size = length(triple_at(row, first));
    if (size != 0 && std::fabs(size - 1) > 0.01) return false;
    has_unit = has_unit || size != 0;
  }
  return has_unit;
}

/// Colours are all whole numbers up to `brightest`, or all fractions of 1.
bool are_colors(const SampleRows& rows, std::size_t first, double brightest) {
  bool are_whole = true;
  double largest = 0;
  for (const std::vector<double>& row : rows) {
    for (std::size_t k = first; k < first + 3; ++k) {
      if (row[k] < 0) return false;
      are_whole = are_whole && row[k] == std::floor(row[k]);
      largest = std::max(largest, row[k]);
    }
  }
  return largest <= (are_whole ? brightest : 1) && !are_normals(rows, first);
}

/// Returns the names of the columns after z if they fit a form, in which i is the intensity, c a
/// colour and n a normal.
std::optional<std::vector<std::string>> names_of_form(std::string_view form, const SampleRows& rows,
                                                      double brightest) {
  std::vector<std::string> names;
  for (const char part : form) {
    const std::size_t first = 3 + names.size();
    if (first + (part == 'i' ? 1 : 3) > rows[0].size() ||
        (part == 'c' && !are_colors(rows, first, brightest)) ||
        (part == 'n' && !are_normals(rows, first)))
      return std::nullopt;
    if (part == 'i') names.emplace_back("intensity");
    if (part == 'c') names.insert(names.end(), {"red", "green", "blue"});
    if (part == 'n') names.insert(names.end(), {"nx", "ny", "nz"});
  }
  return 3 + names.size() == rows[0].size() ? std::optional(names) : std::nullopt;
}

/// Returns the names of the columns after z, by the first form that fits.
std::optional<std::vector<std::string>> names_for(const SampleRows& rows) {
  // The usual forms come first, and 8-bit colours before 16-bit ones.
  constexpr std::array forms{"i",  "c",  "n",   "ic",  "in",  "ci",
                             "cn", "nc", "icn", "inc", "cin", "nic"};
  for (const double brightest : {255.0, 65535.0}) {
    for (const std::string_view form : forms) {
      if (auto names = names_of_form(form, rows, brightest)) return names;
    }
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t adopt_pts_layout(const InputFile& file, bool is_pts, TableLayout& layout) {
  const bool lacks_names = layout.warning.starts_with("no header names");
  if (!is_pts && layout.earlier_lines == 0 && !lacks_names) return 0;
  const ScanStart start = read_scan_start(file, layout);
  layout.has_counts = start.count.has_value();
  const std::uint64_t count = start.count.value_or(0);
  if (layout.header_line > 0 || layout.required[0] != 0 || start.rows.empty()) return count;
  const std::optional<std::vector<std::string>> names = names_for(start.rows);
  if (!names) return count;
  if (is_pts || start.count) {
    for (std::size_t i = 0; i < names->size(); ++i) layout.columns[3 + i].name = (*names)[i];
    if (lacks_names) layout.warning.clear();
  } else if (lacks_names && names->size() > 1) {
    // Outside PTS, three whole numbers may as well be labels.
    layout.warning += fmt::format("; if the rest are {}, add a header or end the name in .pts",
                                  fmt::join(*names, ", "));
  }
  return count;
}

}  // namespace trilume
