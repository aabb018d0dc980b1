#include "spatial/neighbors/point_grid.h"

#include <bit>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "spatial/neighbors/point_grid_kernels.h"

namespace trilume {

PointGrid::PointGrid(Context& context, View<const GridPoint> points, float cell_side)
    : cells_per_unit_(1 / cell_side),
      mask_(std::bit_ceil(static_cast<std::uint32_t>(points.size()) + 2) - 1),
      points_(context, points.size()),
      bucket_starts_(context, Index{mask_} + 2) {
  Buffer<std::uint32_t> buckets(context, points.size());
  Buffer<std::uint32_t> order(context, points.size());
  for_each(context, points.size(), FindBuckets{view(), points, buckets, order});
  sort_pairs(context, buckets, order, static_cast<int>(std::bit_width(mask_)));
  for_each(context, bucket_starts_.size(),
           FillBuckets{points, buckets, order, points_, bucket_starts_});
}

}  // namespace trilume
