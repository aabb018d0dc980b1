#include "softbody/surface/field_blocks.h"

#include <algorithm>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/duplicates.h"
#include "softbody/surface/field_blocks_kernels.h"

namespace trilume::softbody {

FieldBlocks sample_in_blocks(Context& context, const PointFieldView& field) {
  const Index points = field.points.size();
  Buffer<std::uint32_t> starts(context, points);
  for_each(context, points, CountClaims{field, starts});
  Buffer<BlockKey> claims(context, exclusive_sum(context, starts));
  for_each(context, points, WriteClaims{field, starts, claims});

  Buffer<std::uint32_t> slots(context, std::min<Index>(claims.size() * 3 / 2 + 1, UINT32_MAX));
  fill_words(context, slots, no_block);
  const ClaimTable table{claims, slots};
  Buffer<std::uint32_t> first_claims(context, claims.size());
  for_each(context, claims.size(), InsertClaims{table, first_claims});
  look_up(context, slots, first_claims);
  const Ranks ranks = rank_firsts(context, first_claims);

  FieldBlocks blocks{Buffer<BlockKey>(context, ranks.count),
                     Buffer<std::uint32_t>(context, 8 * ranks.count),
                     Buffer<std::uint64_t>(context, ranks.count)};
  Buffer<std::uint32_t> has_outer_point(context, ranks.count);
  fill_words(context, has_outer_point, 0);
  for_each(
      context, points,
      ListBlocks{field, starts, claims, first_claims, ranks.before, blocks.keys, has_outer_point});
  Buffer<std::uint8_t> octants(context, 8 * ranks.count);
  for_each(context, octants.size(), SampleOctants{field, blocks.keys, has_outer_point, octants});
  for_each(context, ranks.count,
           LinkBlocks{table, ranks.before, blocks.keys, octants, blocks.above, blocks.inside});
  return blocks;
}

}  // namespace trilume::softbody
