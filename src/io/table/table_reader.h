#pragma once

// Reads columns of numbers from CSV and the like, on the device.

#include <string>
#include <vector>

#include "trilume/core/buffer.h"

#include "core/function_ref.h"
#include "io/table/table_kernels.h"
#include "io/table/table_layout.h"
#include "io/text/float32_watch.h"

namespace trilume {

struct TableRead {
  Index rows = 0;
  /// The first line that was skipped for holding only delimiters, or 0 if none was.
  Index empty_row_line = 0;
  /// These two are for a layout that `has_counts`, and one that `allows_unmeasured`.
  std::uint64_t sum_of_counts = 0;
  bool has_unmeasured = false;
  /// Each warning reads "file:line: cause".
  std::vector<std::string> warnings;
};

/// For each window, `allocate(earlier rows, rows)` says where the wanted fields go. Throws
/// ParseError, and NeedsFloat64 under a watch.
TableRead read_table(Context& context, const InputFile& file, const TableLayout& layout,
                     Index window_bytes,
                     FunctionRef<std::vector<TableTarget>(Index, Index)> allocate,
                     const Float32Watch& watch = {});

}  // namespace trilume
