#pragma once

// Finds where a table's rows start, what separates their fields and what the columns are called.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/input_file.h"
#include "io/table/table_syntax.h"

namespace trilume {

/// The delimiters of tables, in the order that they are tried. A comma comes after those that leave
/// it free to be a decimal point.
inline constexpr std::array table_delimiters{';', '\t', '|', ',', blanks_delimiter};

/// Returns the cursor's field without its padding and quotes, and moves to the next field. Returns
/// nothing for a quote that its line does not close.
std::optional<std::string> take_field(FieldCursor& cursor, char delimiter);

/// For each column, the lower-case names that it may go by, the best first.
using ColumnNames = std::vector<std::vector<std::string_view>>;

/// A wildcard for the last of a column's names. It matches the one named column that the others
/// leave.
constexpr std::string_view any_other_name = "*";

/// Returns a column's name in lower case, and without its unit.
std::string plain_column_name(std::string_view name);

/// Returns the unit that a name gives, as in "X (m)", "x [mm]", "x/cm" or "x_mm", in lower case. It
/// is empty when there is none.
std::string unit_of_column(std::string_view name);

/// Returns the names of the columns of a point's x, y and z.
ColumnNames point_columns();

struct TableColumn {
  /// The name as the header spells it. It is empty when there is none.
  std::string name;
  /// Whether the first row has a number, or nothing, there.
  bool numeric = false;
  /// The unit from a row of units below the header. It is empty when there is none.
  std::string unit;
};

struct TableLayout {
  char delimiter = ',';
  std::vector<TableColumn> columns;
  /// The header's line, or 0 when no header names the required columns. They are then the first
  /// ones, in order.
  Index header_line = 0;
  /// The column of each required name.
  std::vector<int> required;
  /// The byte offset of the first line past the titles and the header.
  Index offset = 0;
  Index earlier_lines = 0;
  /// This is false for a header with nothing below it.
  bool has_rows = true;
  /// A warning that says what was assumed about the layout. It is empty when nothing was.
  std::string warning;

  /// Returns the index of the column with this name, or -1. Case, and a unit as in "X (m)" or "x
  /// [mm]", do not matter.
  int find(std::string_view name) const;
  /// Returns, for each wanted column, the one with the first of its names that any has, or -1.
  std::vector<int> find_all(const ColumnNames& wanted) const;
};

/// Without a header, `known_width` columns have a meaning by their place; any more draw a warning.
/// Throws ParseError.
TableLayout find_table_layout(const InputFile& file, const ColumnNames& required, int known_width);

}  // namespace trilume
