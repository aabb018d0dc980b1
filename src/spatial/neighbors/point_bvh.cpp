#include "spatial/neighbors/point_bvh.h"

#include <algorithm>
#include <bit>

#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/duplicates.h"
#include "spatial/build/crowded_cells.h"
#include "spatial/neighbors/point_bvh_kernels.h"

namespace trilume {

PointBvh::PointBvh(Context& context, View<const Vec3f> points) : rows_(context, points.size()) {
  if (points.empty()) return;
  const Box3f box = bounds(context, points);
  const float farthest = max_component(maximum(absolute(box.min), absolute(box.max)));
  scale_ = std::ldexp(1.0f, -std::clamp(std::ilogb(farthest), -120, 120));

  const Buffer<std::uint32_t> firsts = first_equal_points(context, points);
  Buffer<std::uint64_t> codes(context, points.size());
  const MortonGrid grid({box.min * scale_, box.max * scale_});
  for_each(context, points.size(), CodeDistinctPoints{grid, scale_, points, firsts, codes});
  fill_sequence(context, rows_);
  sort_pairs(context, codes, rows_);

  points_ = Buffer<Vec3f>(context, count_firsts(context, firsts));
  order_crowded_cells(context, points, codes.view().subview(0, size()),
                      rows_.view().subview(0, size()));
  const auto leaves = static_cast<Index>(
      std::bit_ceil(static_cast<std::uint64_t>(divide_up(size(), PointBvhView::leaf_size))));
  boxes_ = Buffer<Box3f>(context, 2 * leaves);
  for_each(context, leaves, FillPointLeaves{scale_, points, rows_, points_, boxes_});
  for (Index nodes = leaves / 2; nodes > 0; nodes /= 2)
    for_each(context, nodes, JoinPointBoxes{nodes, boxes_});
}

}  // namespace trilume
