#pragma once

#include "core/parallel/atomic.h"
#include "io/table/long_numbers.h"
#include "io/table/table_syntax.h"
#include "io/text/line_kernel.h"
#include "io/text/report.h"

namespace trilume {

enum class TableProblem : std::uint8_t {
  decimal_point,
  decimal_comma,
  missing_optional,
  text_in_optional,
  row_as_comment,
  empty_row,
  totals_row,
  /// None of a row's required fields is finite, in a table that allows that.
  unmeasured_row,
  /// The plain parser has met something that only the full one reads.
  not_plain,
  first_error,
  not_a_number = first_error,
  empty_field,
  non_finite,
  not_an_index,
  short_row,
  long_row,
  open_quote,
};

/// The most columns that one pass reads.
constexpr int max_table_targets = 96;

struct TableTarget {
  Column column;
  std::uint16_t field;
  /// A required field must be a number that is finite in float32. Any other becomes NaN.
  bool required;
  /// Lets a required field be NaN or infinite.
  bool may_be_non_finite = false;
  /// Lets a required field be empty, which reads as NaN.
  bool may_be_empty = false;
  /// Lets the field be a word such as True or False.
  bool may_be_flag = false;
  /// Stores the text of a long number, in as many characters as the column's stride.
  bool keeps_text = false;
  /// Whether the table's `Float32Watch` covers the field.
  bool is_watched = false;
  /// Where to set a 1 when float64 loses digits of the field, or null.
  std::uint32_t* lost_digits = nullptr;
};

struct TableRules {
  Reporter<TableProblem> report;
  char delimiter;
  int fields;
  /// Rows must reach this field, and should reach the last.
  int least_fields;
  TotalsRule totals;
  /// The flag of a `Float32Watch`, for the watching parser.
  std::uint32_t* watch;
  /// If this is set, a line of one whole number is no row, and the full parser adds it to this.
  std::uint64_t* sum_of_counts;
  /// How many required fields make a row unmeasured if they are all not finite, or 0.
  int unmeasured_fields;
  /// The targets are sorted by field.
  TableTarget targets[max_table_targets];
  int target_count;
};

/// Each is a kernel of its own, since what a parser leaves out makes it lighter.
enum class TableParser : std::uint8_t {
  /// For rows that start with a number, and whose wanted fields are ordinary numbers or empty. It
  /// reports `not_plain` for any other line, and then the full parser must do the window again.
  plain,
  /// This one also counts for the others.
  full,
  /// The full parser, under a `Float32Watch`.
  watching,
};

template <TableParser Kind>
struct TableLines : TableRules {
  static constexpr bool is_plain = Kind == TableParser::plain;
  using Counts = RowCounts;

  TRILUME_INLINE void count(const char* line, Counts& counts) const {
    ++counts.lines;
    const FieldCursor cursor(line, delimiter);
    const bool is_row = is_plain ? cursor.starts_number()
                                 : cursor.is_row() && !totals.matches(cursor) && !is_count(cursor);
    counts.rows += is_row ? 1 : 0;
  }

  TRILUME_INLINE void parse(const char* text, Counts& next) const {
    const std::uint32_t line = next.lines++;
    FieldCursor cursor(text, delimiter);
    if (is_plain && (!cursor.starts_number() || is_count(cursor))) {
      if (!cursor.at_line_end()) report(TableProblem::not_plain, text, line);
      return;
    }
    if (!is_plain && is_count(cursor)) return add_count(cursor.at());
    if (!is_plain && !cursor.is_row()) {
      if (looks_like_row(cursor)) report(TableProblem::row_as_comment, text, line);
      if (!cursor.at_line_end() && cursor.only_empty_fields())
        report(TableProblem::empty_row, text, line);
      return;
    }
    if (!is_plain && totals.matches(cursor)) {
      report(TableProblem::totals_row, text, line);
      return;
    }
    const std::uint32_t row = next.rows++;
    Findings findings;
    for (int field = 0, target = 0; field < fields; ++field) {
      const bool wanted = target < target_count && targets[target].field == field;
      const bool may_end = wanted && targets[target].may_be_empty && field == fields - 1;
      if (cursor.at_line_end() &&
          ((field < least_fields && !may_end) || !ends_in_delimiter(text, cursor.at()))) {
        report(field < least_fields ? TableProblem::short_row : TableProblem::missing_optional,
               cursor.at(), line);
        if (field < least_fields) return;
      }
      if (wanted ? !read_field(cursor, targets[target++], row, line, findings)
                 : !skip_field(cursor, line))
        return;
    }
    if (!is_plain && findings.non_finite != nullptr) {
      report(findings.non_finite_count == unmeasured_fields ? TableProblem::unmeasured_row
                                                            : TableProblem::non_finite,
             findings.non_finite, line);
    }
    if (!cursor.only_empty_fields()) report(TableProblem::long_row, cursor.at(), line);
    if (findings.point != nullptr) report(TableProblem::decimal_point, findings.point, line);
    if (findings.comma != nullptr) report(TableProblem::decimal_comma, findings.comma, line);
  }

 private:
  /// Points to a required number of the row that has each decimal mark, and to the first that is
  /// not finite.
  struct Findings {
    const char* point = nullptr;
    const char* comma = nullptr;
    const char* non_finite = nullptr;
    int non_finite_count = 0;
  };

  TRILUME_INLINE bool is_count(const FieldCursor& cursor) const {
    return sum_of_counts != nullptr && cursor.is_count();
  }

  TRILUME_INLINE void add_count(const char* at) const {
    std::uint64_t count = 0;
    for (; is_digit(*at); ++at) count = 10 * count + (*at - '0');
    atomic_add(*sum_of_counts, count);
  }

  /// A label such as "#12" makes a comment of its row.
  TRILUME_INLINE bool looks_like_row(FieldCursor cursor) const {
    if (*cursor.at() != '#' || !cursor.skip_field()) return false;
    int numbers = 0;
    int count = 1;
    for (; !cursor.at_line_end(); ++count) {
      FieldCursor ahead = cursor;
      if (!cursor.skip_field()) return false;
      double value = 0;
      char separator = 0;
      numbers += ahead.take_number(ScalarType::float32, value, separator) ? 1 : 0;
    }
    return count == fields && numbers >= 2;
  }

  TRILUME_INLINE bool ends_in_delimiter(const char* line, const char* end) const {
    return delimiter != blanks_delimiter && end > line && end[-1] == delimiter;
  }

  TRILUME_INLINE bool skip_field(FieldCursor& cursor, std::uint32_t line) const {
    return cursor.skip_field() || report(TableProblem::open_quote, cursor.at(), line);
  }

  TRILUME_INLINE bool read_field(FieldCursor& cursor, const TableTarget& target, std::uint32_t row,
                                 std::uint32_t line, Findings& findings) const {
    const char* start = cursor.at();
    if (!is_plain && target.keeps_text) {
      const Column& column = target.column;
      copy_long_number(start, delimiter,
                       reinterpret_cast<char*>(column.first) + Index{row} * column.stride,
                       column.stride);
      return skip_field(cursor, line);
    }
    double value = 0;
    char separator = 0;
    const bool is_read =
        cursor.take_number<is_plain>(
            target.column.type, value, separator,
            Kind == TableParser::watching && target.is_watched ? watch : nullptr) ||
        (!is_plain && target.may_be_flag && cursor.take_flag(value));
    if (!is_read) {
      const bool empty = cursor.field_is_empty();
      if (is_plain && !empty) return report(TableProblem::not_plain, start, line);
      if (target.required && !(empty && target.may_be_empty))
        return report(empty ? TableProblem::empty_field : TableProblem::not_a_number, start, line);
      if (!empty) report(TableProblem::text_in_optional, start, line);
      target.column.store(row, NAN);
      return skip_field(cursor, line);
    }
    if (target.required) {
      if (!target.may_be_non_finite && !fits_float(value)) {
        if (unmeasured_fields == 0) return report(TableProblem::non_finite, start, line);
        if (is_plain) return report(TableProblem::not_plain, start, line);
        if (findings.non_finite_count++ == 0) findings.non_finite = start;
      }
      if (separator == '.') findings.point = start;
      if (separator == ',') findings.comma = start;
    } else if (target.lost_digits != nullptr && cursor.at() - start >= long_number_characters) {
      if (is_plain) return report(TableProblem::not_plain, start, line);
      if (loses_digits(start, delimiter, value)) atomic_max(*target.lost_digits, 1);
    }
    return target.column.store(row, value) || report(TableProblem::not_an_index, start, line);
  }
};
TRILUME_LINE_KERNEL(TableLines<TableParser::plain>);
TRILUME_LINE_KERNEL(TableLines<TableParser::full>);
TRILUME_LINE_KERNEL(TableLines<TableParser::watching>);

}  // namespace trilume
