#pragma once

#include "core/math/bits.h"

namespace trilume {

/// A binary search for the first index below `count` at which `holds` is true, as it must then be
/// at all later ones. Returns `count` if there is none.
template <class Test>
TRILUME_INLINE Index first_where(Index count, const Test& holds) {
  Index low = 0;
  for (Index rest = count + 1; rest > 1; rest -= rest / 2) {
    if (!holds(low + rest / 2 - 1)) low += rest / 2;
  }
  return low;
}

}  // namespace trilume
