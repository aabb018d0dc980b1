#include "io/table/column_file.h"

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/text.h"
#include "io/table/array_kernels.h"
#include "io/table/npy.h"
#include "io/table/unit_kernels.h"
#include "io/text/text_windows.h"

namespace trilume {

std::vector<Index> ColumnFile::read_targets(Context& context, std::size_t read_budget) {
  const auto allocate = [&](Index earlier, Index rows) {
    std::vector<Column> columns(max_array_columns);
    for (const Target& target : targets_) target.allocate(context, earlier, rows, columns.data());
    return columns;
  };
  return on_behalf_of(name(), [&] {
    std::vector<Index> shape =
        reader_->read(context, choose_window_bytes(context, read_budget), allocate);
    for (const Target& target : std::exchange(targets_, {}))
      target.finish(context, element_count(shape));
    return shape;
  });
}

void ColumnFile::convert_unit(Context& context, int column, Column values, Index rows) const {
  const UnitConversion& conversion = choice(column).conversion;
  if (conversion.changes_values()) for_each(context, rows, ConvertUnit{values, conversion});
}

bool ColumnFile::has_all_or_none(int first, int count) const {
  for (int column = first + 1; column < first + count; ++column) {
    if (has(column) == has(first)) continue;
    const auto [present, missing] =
        has(first) ? std::pair(first, column) : std::pair(column, first);
    refuse_header(fmt::format("there is a column {}, but none called {}", excerpt(name_of(present)),
                              form_.column(missing).names[0]));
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
  Context host = make_host_context(context);
  std::vector<Buffer<double>> buffers(form_.required.size() + form_.optional.size());
  for (int column = 0; column < std::ssize(buffers); ++column)
    want<double>(column, buffers[column]);
  read(host);
  std::vector<std::vector<double>> columns;
  columns.reserve(buffers.size());
  for (Buffer<double>& buffer : buffers) {
    columns.push_back(to_host(host, buffer));
    buffer = {};
    host.release_cached_memory();
  }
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
