#pragma once

#include "core/math/bits.h"

namespace trilume {

/// A binary search for the first index below `count` at which `holds` is true, as it must then be
/// at all later ones. Returns `count` if there is none.
template <class Test>
TRILUME_INLINE Index first_where(Index count, const Test& holds) {
  Index low = 0;
  for (Index high = count; low < high;) {
    const Index middle = (low + high) / 2;
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace trilume
