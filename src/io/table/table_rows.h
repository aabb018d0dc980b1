#pragma once

// Passes over a table's rows on the host, for the rare questions that parsing does not answer.

#include <string>
#include <vector>

#include "io/table/table_layout.h"
#include "io/table/table_lines.h"

namespace trilume {

/// Returns the line of a row, or 0 if there is no such row.
Index line_of_row(const InputFile& file, const TableLayout& layout, Index row);

/// Returns the byte offset of the rows at the end that hold statistics of the others, or -1. They
/// have labels such as "Mean" that no other row has, or are one row of sums that alone has none.
Index find_footer(const InputFile& file, const TableLayout& layout, const TableLine& first_row);

/// A number such as 60.000, whose mark may be a decimal one or may group thousands.
struct GroupedNumber {
  Index row;
  int column;
  std::string text;
};

/// Returns all such numbers, or none if any number shows that the mark is a decimal one.
std::vector<GroupedNumber> find_grouped_numbers(const InputFile& file, const TableLayout& layout);

}  // namespace trilume
