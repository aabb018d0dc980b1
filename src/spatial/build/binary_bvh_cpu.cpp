// H-PLOC on the CPU, which descends the radix tree of the Morton codes by recursion and merges
// clusters on the way back up.

#include <algorithm>
#include <array>
#include <bit>

#include "core/cpu/features.h"
#include "core/cpu/threads.h"
#include "spatial/build/binary_bvh.h"

namespace trilume {
namespace {

constexpr Index items_per_task = 8192;

class ClusterMerger {
 public:
  ClusterMerger(Context& context, Span<const std::uint64_t> codes, Span<BinaryNode> nodes)
      : context_(context), codes_(codes), nodes_(nodes) {}

  /// Writes at most `keep` clusters that hold the leaves of a range, and returns how many.
  std::uint32_t build(Index begin, Index end, std::uint32_t keep, Cluster* result) const {
    std::array<Cluster, 2 * kept_clusters> list;
    std::uint32_t count = 0;
    if (end - begin <= Index{2} * kept_clusters) {
      for (Index i = begin; i < end; ++i) {
        list[count++] = {nodes_[i].min, static_cast<std::uint32_t>(i), nodes_[i].max,
                         static_cast<std::uint32_t>(codes_.size() + i)};
      }
    } else {
      count = build_halves(begin, end, list.data());
    }
    with_best_instructions([&] {
      while (count > keep) count = merge_round(list.data(), count);
    });
    std::copy_n(list.begin(), count, result);
    return count;
  }

 private:
  std::uint32_t build_halves(Index begin, Index end, Cluster* list) const {
    const std::array<Index, 3> edges{begin, split(begin, end), end};
    std::array<std::uint32_t, 2> counts{};
    const auto build_sides = [&](Index first, Index last) {
      for (Index side = first; side < last; ++side) {
        counts[side] =
            build(edges[side], edges[side + 1], kept_clusters, list + side * kept_clusters);
      }
    };
    parallel_for(context_, 2, end - begin > items_per_task ? 1 : 2, build_sides);
    if (counts[0] < kept_clusters) std::copy_n(list + kept_clusters, counts[1], list + counts[0]);
    return counts[0] + counts[1];
  }

  /// Returns the first leaf at which the highest bit that differs within the range is set.
  Index split(Index begin, Index end) const {
    const std::uint64_t bit = std::bit_floor(codes_[begin] ^ codes_[end - 1]);
    if (bit == 0) return begin + (end - begin) / 2;
    return std::partition_point(codes_.data() + begin, codes_.data() + end,
                                [bit](std::uint64_t code) { return (code & bit) == 0; }) -
           codes_.data();
  }

  /// One PLOC iteration: merges the clusters that are each other's nearest neighbour, and returns
  /// the new count.
  std::uint32_t merge_round(Cluster* list, std::uint32_t count) const {
    std::array<std::uint32_t, 2 * kept_clusters> best;
    best.fill(UINT32_MAX);
    for (std::uint32_t gap = 1; gap <= search_radius; ++gap) {
      for (std::uint32_t i = 0; i + gap < count; ++i) {
        const std::uint32_t rank = pair_rank(list[i].box(), list[i + gap].box(), i, gap);
        best[i] = std::min(best[i], rank);
        best[i + gap] = std::min(best[i + gap], rank);
      }
    }
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t partner = partner_in(best[i], i);
      if (best[partner] != best[i]) {
        list[kept++] = list[i];
      } else if (i < partner) {
        list[kept++] = join(list[i], list[partner], nodes_.data());
      }
    }
    return kept;
  }

  Context& context_;
  Span<const std::uint64_t> codes_;
  Span<BinaryNode> nodes_;
};

}  // namespace

std::uint32_t merge_clusters(Cpu on, Span<const std::uint64_t> codes, Span<BinaryNode> nodes) {
  Cluster root{};
  ClusterMerger(on.context, codes, nodes).build(0, codes.size(), 1, &root);
  return root.node;
}

}  // namespace trilume
