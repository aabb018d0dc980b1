#include "spatial/point/point_batch.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "spatial/point/point_batch_kernels.h"

namespace trilume {

Buffer<std::uint32_t> order_points(Context& context, const PointArray& points, Index count) {
  const Index fewest = context.device().is_cuda() ? 1 << 16 : 1 << 12;
  if (count < fewest || count > INT32_MAX) return {};
  const MortonGrid grid(reduce(context, count, BoundQueryPoints{points}));
  Buffer<std::uint32_t> codes(context, count);
  Buffer<std::uint32_t> order(context, count);
  for_each(context, count, CodeQueryPoints{points, grid, codes, order});
  sort_pairs(context, codes, order, CodeQueryPoints::bits);
  return order;
}

}  // namespace trilume
