#pragma once

#include <cstdint>

#include "core/parallel/kernel.h"

namespace trilume {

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
