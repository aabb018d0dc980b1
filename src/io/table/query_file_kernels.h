#pragma once

#include "core/parallel/kernel.h"

namespace trilume {

/// Counts the points that are not finite or, given directions, the rays that are not finite, have
/// no direction, or have NaN in their interval.
template <class Real>
struct CountInvalidRows {
  static constexpr Index grain = 1 << 15;
  Span<const Vec3<Real>> points;
  Span<const Vec3<Real>> directions;
  Span<const Vec2f> intervals;

  TRILUME_HD CountAndFirst operator()(Index i) const {
    const bool valid =
        is_finite(points[i]) &&
        (directions.empty() || (is_finite(directions[i]) && !(directions[i] == Vec3<Real>{}))) &&
        (intervals.empty() || !(std::isnan(intervals[i].x) || std::isnan(intervals[i].y)));
    return valid ? CountAndFirst{} : CountAndFirst{1, i};
  }
};
TRILUME_REDUCTION(CountInvalidRows<float>);
TRILUME_REDUCTION(CountInvalidRows<double>);

}  // namespace trilume
