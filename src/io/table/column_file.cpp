#include "io/table/column_file.h"

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/table/array_kernels.h"
#include "io/table/npy.h"
#include "io/text/text_windows.h"

namespace trilume {

std::vector<Index> ColumnFile::read_targets(Context& context, std::size_t read_budget) {
  const auto allocate = [&](Index earlier, Index rows) {
    std::vector<Column> columns(max_array_columns);
    for (const Target& target : targets_) target.allocate(context, earlier, rows, columns.data());
    return columns;
  };
  std::vector<Index> shape =
      reader_->read(context, choose_window_bytes(context, read_budget), allocate);
  for (const Target& target : std::exchange(targets_, {}))
    target.finish(context, element_count(shape));
  return shape;
}

void ColumnFile::require_unit(int first, int count, std::string_view unit) const {
  for (int column = first; column < first + count; ++column) {
    const std::string given = unit_of_column(name_of(column));
    const bool is_degrees = unit == "degrees" && (given.starts_with("deg") || given == "\xC2\xB0");
    const bool is_pixels = unit == "pixels" && (given == "px" || given.starts_with("pix"));
    if (given.empty() || given == "-" || given == lower_case(unit) || is_degrees || is_pixels)
      continue;
    refuse_header(fmt::format("the column {} must be in {}", excerpt(name_of(column)), unit));
  }
}

bool ColumnFile::has_all_or_none(int first, int count) const {
  for (int column = first + 1; column < first + count; ++column) {
    if (has(column) == has(first)) continue;
    const auto [present, missing] =
        has(first) ? std::pair(first, column) : std::pair(column, first);
    refuse_header(fmt::format("there is a column {}, but none called {}", excerpt(name_of(present)),
                              form_.optional[missing - form_.required.size()][0]));
  }
  return has(first);
}

Index ColumnFile::read(Context& context) {
  const Index rows = element_count(read_targets(context, 0));
  if (rows == 0)
    refuse_row(-1, fmt::format("there are no {}: the table has no rows", form_.things));
  return rows;
}

std::vector<std::vector<double>> ColumnFile::read_on_host(const Context& context) {
  Context host(
      {.threads = 1, .on_warning = [&](const std::string& message) { context.warn(message); }});
  std::vector<Buffer<double>> buffers(form_.required.size() + form_.optional.size());
  for (int column = 0; column < std::ssize(buffers); ++column)
    want<double>(column, buffers[column]);
  read(host);
  std::vector<std::vector<double>> columns;
  columns.reserve(buffers.size());
  for (const Buffer<double>& buffer : buffers) columns.push_back(to_host(host, buffer));
  return columns;
}

void ColumnFile::refuse_header(const std::string& cause) const {
  throw ParseError(name(), reader_->header_line(), cause);
}

void ColumnFile::refuse_row(Index row, const std::string& cause) const {
  const Index line = row < 0 ? 0 : reader_->line_of(row);
  throw ParseError(name(), line,
                   line > 0 || row < 0 ? cause : fmt::format("row {}: {}", row, cause));
}

}  // namespace trilume
