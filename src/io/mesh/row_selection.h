#pragma once

#include <cstdint>
#include <utility>

#include "core/parallel/parallel.h"
#include "mesh/duplicates.h"
#include "mesh/duplicates_kernels.h"

namespace trilume {

/// A stream compaction, which keeps each row `i` for which `firsts[i]` is `i`.
struct RowSelection {
  Buffer<std::uint32_t> firsts;
  Ranks ranks;
  /// The rows that are kept, in order.
  Buffer<std::uint32_t> rows;

  RowSelection(Context& context, Buffer<std::uint32_t> first_rows)
      : firsts(std::move(first_rows)),
        ranks(rank_firsts(context, firsts)),
        rows(context, ranks.count) {
    for_each(context, firsts.size(),
             KeepFirsts{firsts, ranks.before, reinterpret_cast<const std::byte*>(firsts.data()),
                        reinterpret_cast<std::byte*>(rows.data()), sizeof(std::uint32_t)});
  }

  Index dropped() const { return firsts.size() - rows.size(); }
};

}  // namespace trilume
