#include "volume/sparse_grid.h"

#include <algorithm>
#include <utility>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/duplicates.h"
#include "volume/sparse_grid_kernels.h"

namespace trilume {

SparseGrid make_sparse_grid(Context& context, View<const BlockKey> requests) {
  Buffer<std::uint32_t> slots(context, std::min<Index>(requests.size() * 3 / 2 + 1, UINT32_MAX));
  fill_words(context, slots, no_block);
  const BlockTable table{requests, slots};
  Buffer<std::uint32_t> firsts(context, requests.size());
  for_each(context, requests.size(), InsertBlocks{table, firsts});
  look_up(context, slots, firsts);
  const Ranks ranks = rank_firsts(context, firsts);

  SparseGrid grid{Buffer<BlockKey>(context, ranks.count), std::move(firsts),
                  Buffer<std::uint32_t>(context, 8 * ranks.count),
                  Buffer<std::uint64_t>(context, ranks.count)};
  for_each(context, requests.size(),
           NumberBlocks{requests, ranks.before, grid.block_of_request, grid.keys});
  for_each(context, grid.size(),
           LinkBlocks{table, grid.block_of_request, grid.keys, grid.above, grid.enclosed});
  return grid;
}

}  // namespace trilume
