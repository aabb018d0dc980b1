#pragma once

// Finds where a table's rows start, what separates their fields and what the columns are called.

#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.h"

namespace trilume {

struct TableColumn {
  /// As the header has it; empty when there is none.
  std::string name;
  /// Whether the first row has a number, or nothing, there.
  bool numeric = false;
};

struct TableLayout {
  char delimiter = ',';
  std::vector<TableColumn> columns;
  /// 0 when no header names the required columns. They are then the first ones, in order.
  Index header_line = 0;
  /// The column of each required name.
  std::vector<int> required;
  /// Of the first line past the titles and the header.
  Index offset = 0;
  Index earlier_lines = 0;
  /// What was supposed, for a warning; empty when nothing was.
  std::string doubt;

  /// -1 when there is none. Case, and a unit as in "X (m)" or "x [mm]", do not matter.
  int find(std::string_view name) const;
};

/// `required` holds, for each column that must be there, the lower-case names that it may go by.
/// Throws ParseError.
TableLayout find_table_layout(const InputFile& file,
                              const std::vector<std::vector<std::string_view>>& required);

}  // namespace trilume
