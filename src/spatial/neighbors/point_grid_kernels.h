#pragma once

#include "core/math/bisect.h"
#include "core/parallel/kernel.h"
#include "spatial/neighbors/point_grid.h"

namespace trilume {

struct FindBuckets {
  PointGridView grid;
  Span<const GridPoint> points;
  Span<std::uint32_t> buckets;
  Span<std::uint32_t> order;

  TRILUME_HD void operator()(Index i) const {
    buckets[i] = grid.bucket_of(grid.cell_of(points[i].position));
    order[i] = static_cast<std::uint32_t>(i);
  }
};
TRILUME_KERNEL(FindBuckets);

/// Gathers the points in sorted order, and finds where each bucket starts. It runs for each bucket
/// and once more, which also covers every point.
struct FillBuckets {
  Span<const GridPoint> points;
  Span<const std::uint32_t> sorted_buckets;
  Span<const std::uint32_t> order;
  Span<GridPoint> sorted_points;
  Span<std::uint32_t> bucket_starts;

  TRILUME_HD void operator()(Index i) const {
    if (i < points.size()) sorted_points[i] = points[order[i]];
    bucket_starts[i] = static_cast<std::uint32_t>(
        first_where(points.size(), [&](Index k) { return sorted_buckets[k] >= i; }));
  }
};
TRILUME_KERNEL(FillBuckets);

}  // namespace trilume
