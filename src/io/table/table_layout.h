#pragma once

// Finds where a table's rows start, what separates their fields and what the columns are called.

#include <string>
#include <string_view>
#include <vector>

#include "io/file/input_file.h"
#include "io/table/column_chooser.h"
#include "io/table/table_syntax.h"

namespace trilume {

struct TableLayout {
  char delimiter = ',';
  std::vector<TableColumn> columns;
  /// The header's line, or 0 when no header names the required columns. They are then the first
  /// ones, in order.
  Index header_line = 0;
  /// The column of each required name.
  std::vector<int> required;
  /// What the table has for each required column, and then for each optional one.
  std::vector<ColumnChoice> choices;
  /// The byte offset of the first line past the titles and the header.
  Index offset = 0;
  Index earlier_lines = 0;
  /// Where rows of totals have their labels.
  TotalsRule totals;
  /// The byte offset of the last rows, if they hold statistics of the others, or else -1.
  Index footer_offset = -1;
  /// Whether lines of one whole number stand among the rows, to count those that follow.
  bool has_counts = false;
  /// Whether a row may have no finite number in any of its required columns.
  bool allows_unmeasured = false;
  /// This is false for a header with nothing below it.
  bool has_rows = true;
  /// A warning that says what was assumed about the layout. It is empty when nothing was.
  std::string warning;

  /// Returns the index of the column with this name, or -1. Case, separators and a unit do not
  /// matter.
  int find(std::string_view name) const;
};

/// Without a header, `known_width` columns have a meaning by their place; any more draw a warning.
/// Throws ParseError.
TableLayout find_table_layout(const InputFile& file, const WantedColumns& required, int known_width,
                              const WantedColumns& optional = {});

}  // namespace trilume
