#pragma once

// Splits the lines of a table into fields on the host.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "io/table/column_chooser.h"
#include "io/table/table_syntax.h"
#include "io/text/line_reader.h"

namespace trilume {

/// The delimiters of tables, in the order that they are tried. A comma comes after those that leave
/// it free to be a decimal point.
inline constexpr std::array table_delimiters{';', '\t', '|', ',', blanks_delimiter};

struct TableLine {
  explicit TableLine(std::string content) : text(std::move(content.append(16, '\n'))) {}

  /// The line, padded as `FieldCursor` needs.
  std::string text;
  Index number = 0;
  /// The byte offsets of its start, and of the next line's.
  Index offset = 0;
  Index end = 0;

  std::string_view content() const { return std::string_view(text).substr(0, text.find('\n')); }
  FieldCursor cursor(char delimiter) const { return {text.data(), delimiter}; }
  /// Whether the line is a comment above a table, where % starts one too.
  bool is_comment() const {
    return text.starts_with('#') || text.starts_with("//") || text.starts_with('%');
  }
  /// Returns the content past the mark of a comment.
  std::string_view prose() const;
  /// Returns each field's text, and whether it is a number. Empty fields at the end are left out.
  std::vector<TableColumn> fields(char delimiter) const;
};

/// Returns the next line that holds more than delimiters.
std::optional<TableLine> next_table_line(LineReader& reader);

/// Reads a field that is one number, which may have a decimal comma.
std::optional<double> number_in(std::string_view field);

/// Returns the first of the delimiters that gives the most numbers.
char best_delimiter(FunctionRef<Index(char)> count_numbers);

/// Splits a line, which may be a comment, into the names of a header. With blanks between them a
/// name may have several words, and they are grouped to fit rows of `width` fields.
std::vector<TableColumn> split_header(const TableLine& line, char delimiter, std::size_t width,
                                      const ColumnChooser& chooser);

/// Splits a row of units, such as "nm,m" or "[nm] [-]". Each field's `unit` is without its
/// brackets, and is empty where the row says that there is none.
std::vector<TableColumn> split_units(const TableLine& line, char delimiter);

}  // namespace trilume
