#pragma once

#include <cstdint>

#include "core/math/bits.h"

namespace trilume {

/// Counts what the lines or records of a table hold. A blank line is not a row.
template <class Count>
struct BasicRowCounts {
  Count lines, rows, triangles, polygons;

  template <class Other>
  TRILUME_INLINE BasicRowCounts operator+(const BasicRowCounts<Other>& b) const {
    return {lines + b.lines, rows + b.rows, triangles + b.triangles, polygons + b.polygons};
  }

  TRILUME_INLINE void add_face(std::uint32_t corners) {
    triangles += corners > 2 ? corners - 2 : 0;
    polygons += corners > 3 ? 1 : 0;
  }
};
using RowCounts = BasicRowCounts<std::uint32_t>;
using RowTotals = BasicRowCounts<Index>;

}  // namespace trilume
