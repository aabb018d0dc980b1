#pragma once

#include <cstdint>

#include "core/parallel/kernel.h"

namespace trilume {

/// The base of reductions that look for the first item of some kind.
struct FindFirst {
  static constexpr Index grain = 1 << 16;
  static constexpr Index none = INT64_MAX;
  struct Value {
    Index item = none;
  };

  TRILUME_HD static Value combine(Value a, Value b) { return {minimum(a.item, b.item)}; }
};

struct FindIndexOutOfRange : FindFirst {
  Span<const std::int32_t> indices;
  std::int32_t least;
  std::int32_t count;

  TRILUME_HD Value operator()(Index i) const {
    return {indices[i] < least || indices[i] >= count ? i : none};
  }
};
TRILUME_REDUCTION(FindIndexOutOfRange);

struct FindNonFinitePoint : FindFirst {
  Span<const Vec3f> points;

  TRILUME_HD Value operator()(Index i) const { return {is_finite(points[i]) ? none : i}; }
};
TRILUME_REDUCTION(FindNonFinitePoint);

}  // namespace trilume
