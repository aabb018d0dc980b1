#include "spatial/build/crowded_cells.h"

#include <bit>
#include <utility>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "spatial/build/crowded_cells_kernels.h"

namespace trilume {

void order_crowded_cells(Context& context, Span<const Vec3f> points,
                         View<const std::uint64_t> codes, View<std::uint32_t> items) {
  const Index count = items.size();
  if (reduce(context, count, CountCrowdedPoints{points, codes, items}) == 0) return;
  Buffer<std::uint64_t> keys = to_device(context, codes);
  Buffer<std::uint32_t> order = to_device(context, items);
  Buffer<std::uint32_t> cells(context, count);
  // Each round makes cells 2,048 times narrower, so a few dozen cover float32's whole range.
  std::uint32_t cell_count = 0;
  do {
    for_each(context, count, MarkCellEnds{keys, cells});
    const std::uint32_t found = exclusive_sum(context, cells);
    if (std::exchange(cell_count, found) == found) break;
    Buffer<AtomicBox> bounds(context, cell_count);
    fill_fields(context, bounds.view(), 0);
    const CellItems in_cells{points, order, cells, bounds};
    for_each(context, count, BoundCells{in_cells});
    for_each(context, count, CodeWithinCells{in_cells, keys});
    sort_pairs(context, keys, order,
               CodeWithinCells::code_bits + static_cast<int>(std::bit_width(cell_count - 1)));
  } while (reduce(context, count, CountCrowdedPoints{points, keys, order}) > 0);
  copy(context, order.view(), items);
}

}  // namespace trilume
