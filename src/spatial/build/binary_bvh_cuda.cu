// H-PLOC on the GPU. One thread starts at each leaf and climbs the radix tree of the Morton codes
// (Apetrei 2014, "Fast and Simple Agglomerative LBVH Construction"). Of the two threads that reach
// a node, the second goes on, and once its range is long, its whole warp merges the clusters there.

#include "core/cuda/check.cuh"
#include "core/parallel/primitives.h"
#include "spatial/build/binary_bvh.h"

namespace trilume {
namespace {

constexpr int warp_size = 32;
constexpr int block_size = 64;
constexpr std::uint32_t nothing = UINT32_MAX;

struct MergeArrays {
  const std::uint64_t* codes;
  std::uint32_t count;
  BinaryNode* nodes;
  /// For the gap after each leaf: the far end of the first range to arrive there.
  std::uint32_t* arrivals;
  /// Each long range stores its clusters' `node` and `spare` here, from the index of its first
  /// leaf. `nothing` ends the list.
  uint2* lists;
};

/// Leaves `first` to `last`, whose second half starts at `middle`.
struct Range {
  std::uint32_t first;
  std::uint32_t middle;
  std::uint32_t last;
};

/// Whether the codes differ less after leaf `a` than after leaf `b`; equal codes go by index.
__device__ bool is_smaller_gap(const std::uint64_t* codes, std::uint32_t a, std::uint32_t b) {
  const std::uint64_t at_a = codes[a] ^ codes[a + 1];
  const std::uint64_t at_b = codes[b] ^ codes[b + 1];
  return at_a != at_b ? at_a < at_b : (a ^ (a + 1)) < (b ^ (b + 1));
}

/// Grows the range to its parent's, unless its sibling has yet to arrive.
__device__ bool climb(const MergeArrays& arrays, Range& range) {
  const bool sibling_follows =
      range.first == 0 ||
      (range.last + 1 < arrays.count && is_smaller_gap(arrays.codes, range.last, range.first - 1));
  const std::uint32_t gap = sibling_follows ? range.last : range.first - 1;
  const std::uint32_t far_end =
      atomicExch(&arrays.arrivals[gap], sibling_follows ? range.first : range.last);
  if (far_end == nothing) return false;
  range = {sibling_follows ? range.first : far_end, gap + 1,
           sibling_follows ? far_end : range.last};
  return true;
}

/// Returns the node and spare of cluster `k` of a range. Other blocks wrote them, so the loads
/// bypass the L1 cache.
__device__ uint2 list_entry(const MergeArrays& arrays, std::uint32_t begin, std::uint32_t end,
                            std::uint32_t k) {
  if (k >= min(end - begin, std::uint32_t{kept_clusters})) return {nothing, nothing};
  if (end - begin <= kept_clusters) return {begin + k, arrays.count + begin + k};
  return __ldcg(&arrays.lists[begin + k]);
}

__device__ Cluster load_cluster(const BinaryNode* nodes, uint2 entry) {
  const auto* halves = reinterpret_cast<const float4*>(&nodes[entry.x]);
  const float4 min = __ldcg(halves);
  const float4 max = __ldcg(halves + 1);
  return {{min.x, min.y, min.z}, entry.x, {max.x, max.y, max.z}, entry.y};
}

/// One PLOC iteration. Lane i holds `list[i]` in `own`, before and after. Returns the new count.
__device__ std::uint32_t merge_round(BinaryNode* nodes, Cluster* list, std::uint32_t count,
                                     std::uint32_t lane, Cluster& own) {
  std::uint32_t best = nothing;
#pragma unroll
  for (std::uint32_t gap = 1; gap <= search_radius; ++gap) {
    const std::uint32_t ahead =
        lane + gap < count ? pair_rank(own.box(), list[lane + gap].box(), lane, gap) : nothing;
    best = min(best, min(ahead, __shfl_up_sync(whole_warp, ahead, gap)));
  }
  const std::uint32_t partner = partner_in(best, lane) % warp_size;
  const bool mutual = __shfl_sync(whole_warp, best, static_cast<int>(partner)) == best;
  const bool stays = lane < count && !(mutual && partner < lane);
  if (stays && mutual) own = join(own, list[partner], nodes);

  const unsigned staying = __ballot_sync(whole_warp, stays);
  __syncwarp();
  if (stays) list[__popc(staying & ((1U << lane) - 1))] = own;
  __syncwarp();
  own = list[lane];
  return __popc(staying);
}

__device__ void merge_range(const MergeArrays& arrays, Range range, Cluster* list,
                            std::uint32_t lane) {
  uint2 entry = list_entry(arrays, range.first, range.middle, lane);
  const std::uint32_t on_left = __popc(__ballot_sync(whole_warp, entry.x != nothing));
  if (lane >= on_left) entry = list_entry(arrays, range.middle, range.last + 1, lane - on_left);
  std::uint32_t count = __popc(__ballot_sync(whole_warp, entry.x != nothing));
  Cluster own = lane < count ? load_cluster(arrays.nodes, entry) : Cluster{};
  __syncwarp();
  list[lane] = own;
  __syncwarp();

  const std::uint32_t keep = range.last - range.first + 1 == arrays.count ? 1 : kept_clusters;
  while (count > keep) count = merge_round(arrays.nodes, list, count, lane, own);
  if (lane < keep)
    arrays.lists[range.first + lane] = {lane < count ? own.node : nothing, own.spare};
}

__global__ void __launch_bounds__(block_size)
    merge_kernel(const __grid_constant__ MergeArrays arrays) {
  __shared__ Cluster lists[block_size];
  const std::uint32_t lane = threadIdx.x % warp_size;
  const auto leaf = static_cast<std::uint32_t>(thread_index());
  Range range{leaf, leaf, leaf};
  bool climbing = leaf < arrays.count;
  while (__any_sync(whole_warp, climbing)) {
    climbing = climbing && climb(arrays, range);
    const std::uint32_t size = range.last - range.first + 1;
    unsigned merging =
        __ballot_sync(whole_warp, climbing && (size > kept_clusters || size == arrays.count));
    climbing = climbing && size < arrays.count;
    if (merging == 0) continue;

    // The fence makes visible what the siblings wrote before they arrived.
    __threadfence();
    __syncwarp();
    for (; merging != 0; merging &= merging - 1) {
      const int owner = lowest_bit(merging);
      const Range shared{__shfl_sync(whole_warp, range.first, owner),
                         __shfl_sync(whole_warp, range.middle, owner),
                         __shfl_sync(whole_warp, range.last, owner)};
      merge_range(arrays, shared, &lists[threadIdx.x - lane], lane);
    }
    // The fence publishes every lane's writes before the next arrival.
    __threadfence();
    __syncwarp();
  }
}

}  // namespace

std::uint32_t merge_clusters(Cuda on, Span<const std::uint64_t> codes, Span<BinaryNode> nodes) {
  Buffer<std::uint32_t> arrivals(on.context, codes.size());
  fill_words(on.context, arrivals, nothing);
  Buffer<uint2> lists(on.context, codes.size());
  launch(on, merge_kernel, divide_up(codes.size(), block_size), block_size,
         MergeArrays{codes.data(), static_cast<std::uint32_t>(codes.size()), nodes.data(),
                     arrivals.data(), lists.data()});
  return read_element(on.context, lists, 0).x;
}

}  // namespace trilume
