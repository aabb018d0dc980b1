#pragma once

// One row parser serves two sources of values: a line of text, and a binary record.

#include "io/table/long_numbers.h"
#include "io/text/line_kernel.h"
#include "io/text/report.h"
#include "io/text/scalars.h"
#include "mesh/triangulate/triangulate.h"

namespace trilume {

enum class PlyProblem : std::uint8_t {
  decimal_comma,
  too_few_corners,
  /// Whether this one is an error depends on the point's other coordinates.
  infinite_position,
  nan_position,
  first_error,
  not_a_number = first_error,
  short_row,
  long_row,
  does_not_fit,
  bad_length,
  bad_index,
  /// The file is valid, but its records are not all the size of the first.
  varying_lists,
};

/// What to do with one property.
struct PlyField {
  enum class Use : std::uint8_t {
    skip,
    /// Copies a value of a binary file to the column, with no conversion but of its byte order.
    copy_bits,
    store,
    store_coordinate,
    /// Stores the index of a vertex.
    store_index,
    /// Stores a long number of a text file, which gets the column's whole stride.
    store_text,
    /// Stores the 32 bits of a packed colour in a text file. The column's type is float64.
    store_packed,
    /// Makes triangles of a list of indices.
    corners,
    /// Stores a list's values, and those of a list of triangle strips.
    values,
    strips,
  };

  Use use = Use::skip;
  bool is_list = false;
  ScalarType type{};
  ScalarType length_type{};
  /// The length that a list must have, or -1 for any.
  std::int32_t fixed_length = -1;
  Column column;
  /// Where to set a 1 when the column's type loses digits of the text, or null.
  std::uint32_t* lost_digits = nullptr;
  /// The flag of a `Float32Watch`, or null.
  std::uint32_t* watch = nullptr;
  /// Where a list's length goes for each row, or null.
  std::uint32_t* lengths = nullptr;
  /// Where each row's values start in the column, and where the last end. If this is null, each row
  /// has room for `width` values. A list of any other length than its room is skipped.
  const std::uint32_t* starts = nullptr;
  std::uint32_t width = 0;
};

struct PlyRows {
  Span<const PlyField> fields;
  Index vertex_count;
  /// The counts of this element in the windows before this one.
  RowTotals earlier;
  /// Where this window's triangles and polygons go.
  Span<Vec3i> triangles;
  Span<Polygon> polygons;

  /// Returns false after reporting an error.
  template <class Source>
  TRILUME_INLINE bool parse(Source& source, RowCounts& next) const {
    const Index row = earlier.rows + next.rows++;
    for (const PlyField& field : fields) {
      if (!(field.is_list ? parse_list(source, field, row, next)
                          : parse_scalar(source, field, row)))
        return false;
    }
    return true;
  }

  TRILUME_INLINE static bool is_whole_below(double value, Index limit) {
    return value >= 0 && value < static_cast<double>(limit) && value == std::floor(value);
  }

 private:
  using Use = PlyField::Use;

  template <class Source>
  TRILUME_INLINE bool parse_scalar(Source& source, const PlyField& field, Index row) const {
    if (field.use <= Use::copy_bits) {
      if constexpr (!Source::is_text) {
        if (field.use == Use::copy_bits) source.copy_bits(field, row);
      }
      return source.skip(field.type, 1);
    }
    double value = 0;
    if (!source.read(field.type, field.column.type, value, field.watch)) return false;
    if (field.use == Use::store_coordinate) {
      if (!fits_float(value))
        source.report(std::isnan(value) ? PlyProblem::nan_position : PlyProblem::infinite_position);
    } else if (field.use == Use::store_index) {
      if (!is_whole_below(value, vertex_count)) return source.report(PlyProblem::bad_index);
    } else if constexpr (Source::is_text) {
      if (field.use != Use::store) return source.store_as_written(field, row, value);
      if (field.lost_digits != nullptr && source.has_lost_digits(field.column.type, value))
        atomic_max(*field.lost_digits, 1);
    }
    return field.column.store(row, value) || source.report(PlyProblem::does_not_fit);
  }

  template <class Source>
  TRILUME_INLINE bool parse_values(Source& source, const PlyField& field, Index row,
                                   std::uint32_t length) const {
    const Index first = field.starts == nullptr ? row * field.width : field.starts[row];
    const Index room = field.starts == nullptr ? field.width : field.starts[row + 1] - first;
    if (length != room) return source.skip(field.type, length);
    for (std::uint32_t k = 0; k < length; ++k) {
      double value = 0;
      if (!source.read(field.type, field.column.type, value, field.watch)) return false;
      if (field.use == Use::strips && !is_whole_below(value, vertex_count)) {
        if (value != -1 && value != UINT32_MAX) return source.report(PlyProblem::bad_index);
        value = -1;
      }
      field.column.store(first + k, value);
    }
    return true;
  }

  template <class Source>
  TRILUME_INLINE bool parse_list(Source& source, const PlyField& field, Index row,
                                 RowCounts& next) const {
    double value = 0;
    if (!source.read(field.length_type, ScalarType::float64, value)) return false;
    if (field.fixed_length >= 0 && value != field.fixed_length)
      return source.report(PlyProblem::varying_lists);
    if (!is_whole_below(value, INT32_MAX)) return source.report(PlyProblem::bad_length);
    const auto length = static_cast<std::uint32_t>(value);
    if (field.use == Use::skip) return source.skip(field.type, length);
    if (field.lengths != nullptr) field.lengths[row] = length;
    if (field.use != Use::corners) return parse_values(source, field, row, length);
    if (length < 3) source.report(PlyProblem::too_few_corners);

    Vec3i fan{};
    for (std::uint32_t k = 0; k < length; ++k) {
      if (!source.read(field.type, ScalarType::float64, value)) return false;
      if (!is_whole_below(value, vertex_count)) return source.report(PlyProblem::bad_index);
      const auto index = static_cast<std::int32_t>(value);
      fan = {k == 0 ? index : fan.x, fan.z, index};
      if (k >= 2) triangles[next.triangles + k - 2] = fan;
    }
    if (length > 3)
      polygons[next.polygons] = {static_cast<std::uint32_t>(earlier.triangles + next.triangles),
                                 length};
    next.add_face(length);
    return true;
  }
};

struct PlyRecord {
  static constexpr bool is_text = false;

  const Reporter<PlyProblem>& reporter;
  bool big_endian;
  const char* at;
  const char* last_value = nullptr;

  TRILUME_INLINE bool report(PlyProblem problem) const { return reporter(problem, last_value); }
  TRILUME_INLINE bool read(ScalarType type, ScalarType /*target*/, double& value,
                           std::uint32_t* /*watch*/ = nullptr) {
    last_value = at;
    value = load_scalar(at, type, big_endian);
    return skip(type, 1);
  }
  TRILUME_INLINE void copy_bits(const PlyField& field, Index row) const {
    const int size = size_of(field.type);
    std::byte* target = field.column.first + row * field.column.stride;
    for (int i = 0; i < size; ++i)
      target[i] = static_cast<std::byte>(at[big_endian ? size - 1 - i : i]);
  }
  TRILUME_INLINE bool skip(ScalarType type, Index count) {
    at += size_of(type) * count;
    return true;
  }
};

/// Where a record starts in its window, and where its faces go.
struct PlyRecordPlace {
  std::uint32_t offset;
  std::uint32_t triangles;
  std::uint32_t polygons;
};

struct DecodePlyRecords {
  Reporter<PlyProblem> report;
  PlyRows rows;
  bool big_endian;
  /// The records' places. It is empty when each record is `step` past the one before.
  Span<const PlyRecordPlace> places;
  PlyRecordPlace step;

  TRILUME_HD void operator()(Index i) const {
    const auto row = static_cast<std::uint32_t>(i);
    const PlyRecordPlace place =
        places.empty()
            ? PlyRecordPlace{row * step.offset, row * step.triangles, row * step.polygons}
            : places[i];
    PlyRecord record{report, big_endian, report.window + place.offset};
    RowCounts next{0, row, place.triangles, place.polygons};
    rows.parse(record, next);
  }
};
TRILUME_KERNEL(DecodePlyRecords);

struct PlyLine {
  static constexpr bool is_text = true;

  const Reporter<PlyProblem>& reporter;
  std::uint32_t line;
  /// The cursor, which is at a value or at the line's end.
  const char* at;
  const char* last_value = nullptr;

  TRILUME_INLINE bool report(PlyProblem problem) const {
    return reporter(problem, last_value, line);
  }
  TRILUME_INLINE bool read(ScalarType /*type*/, ScalarType target, double& value,
                           std::uint32_t* watch = nullptr) {
    last_value = at;
    char separator = 0;
    if (!read_number(at, target, true, value, separator, watch) || !ends_word(*at)) {
      return report(is_line_end(*last_value) ? PlyProblem::short_row : PlyProblem::not_a_number);
    }
    if (separator == ',') report(PlyProblem::decimal_comma);
    at = past_blanks(at);
    return true;
  }
  TRILUME_INLINE bool skip(ScalarType /*type*/, Index count) {
    if (skip_words(at, count) == count) return true;
    last_value = at;
    return report(PlyProblem::short_row);
  }

  /// Stores `value`, which was just read, for the two uses that look at its text.
  TRILUME_INLINE bool store_as_written(const PlyField& field, Index row, double value) const {
    std::byte* target = field.column.first + row * field.column.stride;
    if (field.use == PlyField::Use::store_text) {
      copy_long_number(last_value, ' ', reinterpret_cast<char*>(target), field.column.stride);
      return true;
    }
    // Writers print a packed colour as an integer or as a float, whichever type they declare.
    const char* end = last_value + 1;
    while (is_digit(*end)) ++end;
    const bool is_integer = ends_word(*end) && std::fabs(value) <= UINT32_MAX;
    *reinterpret_cast<std::uint32_t*>(target) =
        is_integer          ? static_cast<std::uint32_t>(static_cast<std::int64_t>(value))
        : fits_float(value) ? bit_cast<std::uint32_t>(static_cast<float>(value))
                            : UINT32_MAX;
    return true;
  }

  /// Whether `value`, which was just read for the type, lacks digits of its text.
  TRILUME_INLINE bool has_lost_digits(ScalarType type, double value) const {
    constexpr int long_float32_characters = 8;
    return at - last_value >=
               (type == ScalarType::float32 ? long_float32_characters : long_number_characters) &&
           std::isfinite(value) && loses_digits(last_value, ' ', value);
  }

  /// Returns how many there were to skip.
  TRILUME_INLINE static Index skip_words(const char*& at, Index most) {
    Index count = 0;
    for (; count < most && !is_line_end(*at); ++count) at = past_blanks(past_word(at));
    return count;
  }
};

/// The lines of one element, which start from `begin` to `end` in the window.
struct PlyLines {
  using Counts = RowCounts;
  Reporter<PlyProblem> report;
  const char* begin;
  const char* end;
  PlyRows rows;
  bool has_corners;
  /// When set, nothing is parsed: this gets the offset of the row numbered `row_to_find`.
  std::uint32_t* found_offset = nullptr;
  std::uint32_t row_to_find = 0;

  TRILUME_INLINE void count(const char* line, Counts& counts) const {
    ++counts.lines;
    const char* at = past_indent(line);
    if (line < begin || line >= end || is_line_end(*at)) return;
    ++counts.rows;
    if (has_corners) counts.add_face(count_corners(at));
  }

  TRILUME_INLINE void parse(const char* line, Counts& next) const {
    PlyLine source{report, next.lines++, past_indent(line)};
    if (line < begin || line >= end || is_line_end(*source.at)) return;
    if (found_offset != nullptr) {
      if (next.rows++ == row_to_find)
        *found_offset = static_cast<std::uint32_t>(line - report.window);
    } else if (rows.parse(source, next) && !is_line_end(*source.at)) {
      report(PlyProblem::long_row, source.at, source.line);
    }
  }

  /// Counts a face's corners, but no more than the line has, whatever length it declares.
  TRILUME_INLINE std::uint32_t count_corners(const char* at) const {
    for (const PlyField& field : rows.fields) {
      double length = 1;
      char separator = 0;
      if (field.is_list && !read_number(at, ScalarType::float64, true, length, separator)) break;
      if (!PlyRows::is_whole_below(length, INT32_MAX)) break;
      at = past_blanks(at);
      const Index found = PlyLine::skip_words(at, static_cast<Index>(length));
      if (field.use == PlyField::Use::corners) return static_cast<std::uint32_t>(found);
    }
    return 0;
  }
};
TRILUME_LINE_KERNEL(PlyLines);

}  // namespace trilume
