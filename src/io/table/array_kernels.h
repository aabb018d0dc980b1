#pragma once

#include "core/parallel/kernel.h"
#include "io/text/scalars.h"

namespace trilume {

/// The most columns that are read from an array, and the most axes that its rows may lie along.
constexpr int max_array_columns = 24;
constexpr int max_array_axes = 8;

/// One number of each record, and where it goes.
struct RecordColumn {
  Index offset;
  /// The kind of number, as in `NpyScalar`: 'f', 'i' or 'u'.
  char kind;
  std::uint8_t bytes;
  bool big_endian;
  Column target;

  TRILUME_INLINE double load(const char* record) const {
    const char* at = record + offset;
    if (kind == 'f')
      return bytes == 4 ? load_as<float>(at, big_endian) : load_as<double>(at, big_endian);
    std::uint64_t bits = 0;
    for (int i = 0; i < bytes; ++i)
      bits = bits << 8 | static_cast<unsigned char>(at[big_endian ? i : bytes - 1 - i]);
    const int spare = 64 - 8 * bytes;
    return kind == 'u' ? static_cast<double>(bits)
                       : static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
  }
};

/// Copies the columns of NPY records to their targets, and finds the first row with an integer that
/// its target cannot hold.
struct CopyRecordColumns : FindFirst {
  static constexpr Index grain = 1 << 13;
  Span<const char> records;
  Index record_bytes;
  /// The number of the first record in the file.
  Index first;
  RecordColumn columns[max_array_columns];
  int column_count;
  /// The array's shape. It has no axes unless the records are in Fortran's order, where the first
  /// axis changes fastest.
  std::uint32_t fortran_sides[max_array_axes];
  int fortran_axes;

  TRILUME_HD Value operator()(Index i) const {
    const Index row = row_of(first + i);
    bool stored = true;
    for (int k = 0; k < column_count; ++k)
      stored &= columns[k].target.store(row, columns[k].load(&records[i * record_bytes]));
    return {stored ? none : row};
  }

  TRILUME_INLINE Index row_of(Index record) const {
    if (fortran_axes < 2) return record;
    auto rest = static_cast<std::uint32_t>(record);
    Index row = 0;
    for (int axis = 0; axis < fortran_axes; ++axis) {
      row = row * fortran_sides[axis] + rest % fortran_sides[axis];
      rest /= fortran_sides[axis];
    }
    return row;
  }
};
TRILUME_REDUCTION(CopyRecordColumns);

}  // namespace trilume
