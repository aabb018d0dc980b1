#pragma once

// Reads columns of numbers from an NPY file or a table of text, whichever the file is.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/context.h"

#include "core/function_ref.h"
#include "io/table/table_rows.h"
#include "io/text/scalars.h"

namespace trilume {

/// The schema of an array: what each of its rows holds.
struct ArrayForm {
  /// What messages call the rows, such as "rays".
  std::string_view things;
  /// The columns, in the order that a file without names has them. A field `v` of three numbers
  /// counts as the columns `v_x`, `v_y` and `v_z`.
  WantedColumns required;
  WantedColumns optional;
  /// How many columns there may be without names. An NPY array with one has no axis for it.
  std::vector<int> widths;
  /// The shape as messages give it, such as "N x 3".
  std::string_view wanted_shape;
  /// The kinds of number that an NPY file may hold: floating point, integers, or either.
  enum class Numbers : std::uint8_t { real, whole, any };
  Numbers numbers = Numbers::any;
  /// Whether a file is expected to have other columns too, which then draw no warning.
  bool is_one_of_many = false;
  /// Whether an empty field stands for NaN, as pandas and spreadsheets write it.
  bool has_gaps = false;

  /// Columns are numbered through the required and then the optional ones.
  const WantedColumn& column(std::size_t k) const {
    return k < required.size() ? required[k] : optional[k - required.size()];
  }
};

class ArrayReader {
 public:
  /// Allocates a place for each of the form's columns, for `rows` that follow the `earlier` ones.
  using Allocate = FunctionRef<std::vector<Column>(Index earlier, Index rows)>;

  virtual ~ArrayReader() = default;

  /// Whether the file has one of the form's columns.
  bool has(int column) const { return choices_[column].column >= 0; }
  const ColumnChoice& choice(int column) const { return choices_[column]; }
  /// These return the line of the header, or of a row, for a message. It is 0 in an NPY file.
  virtual Index header_line() const { return 0; }
  virtual Index line_of(Index /*row*/) const { return 0; }
  /// Returns the numbers that may have a mark for thousands, as in "io/table/table_rows.h".
  virtual std::vector<GroupedNumber> grouped_numbers() const { return {}; }
  /// Returns the number of rows, which is exact for NPY and an estimate for text.
  virtual Index expected_rows() const = 0;
  /// Returns the shape that the rows are laid out in. Throws ParseError.
  virtual std::vector<Index> read(Context& context, Index window_bytes,
                                  Allocate allocate) const = 0;

 protected:
  void note_unused_columns(const ArrayForm& form, const std::vector<TableColumn>& columns);

  /// What the file has for each of the form's columns.
  std::vector<ColumnChoice> choices_;
  /// Names the columns that are left out, if any are, since their names may be misspelt.
  std::string warning_;
};

/// Checks all that the file's start shows, and throws ParseError. The file comes from
/// `open_text`, which leaves NPY as it is. It and the form must outlive the reader.
std::unique_ptr<ArrayReader> open_array(const InputFile& file, const ArrayForm& form);

}  // namespace trilume
