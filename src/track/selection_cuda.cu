// Corner selection on the GPU. Greedy non-maximum suppression keeps a candidate exactly when no
// better candidate nearby is kept. So all candidates are decided in parallel, each from its
// neighbours, and only those that are kept are ranked, by a bucket sort on the score. The counts
// stay on the device, so the kernels have fixed grids and loop over the items.

#include "core/cuda/early_launch.cuh"
#include "track/selector.h"

namespace trilume::track {
namespace {

constexpr int block_threads = 128;
constexpr int block_warps = block_threads / 32;
/// The number of image rows that one warp reads.
constexpr int strip_rows = 32;

__host__ __device__ constexpr int result_columns(int block_size) { return 32 - block_size - 1; }
__host__ __device__ constexpr int result_rows(int block_size) {
  return strip_rows - block_size - 3;
}

/// Scores the pixels and lists the local maxima. A warp walks down a strip, with a lane for each
/// column.
template <int Block>
__global__ void __launch_bounds__(block_threads)
    score_kernel(const __grid_constant__ Selection job, int strips_x, int strips) {
  await_predecessor();
  __shared__ Candidate lists[block_warps][16 * strip_rows / 2];
  const int strip = static_cast<int>(thread_index() / 32);
  const int lane = static_cast<int>(threadIdx.x % 32);
  if (strip >= strips || job.wanted() == 0) return;
  const int x = job.inset() + strip % strips_x * result_columns(Block) + lane;
  const int top = job.inset() + strip / strips_x * result_rows(Block);
  const bool has_results = lane < result_columns(Block) && x < job.frame.width - job.inset();
  const std::uint8_t* pixel = job.frame.at(x - 1 - Block / 2, top - job.inset());
  const auto right_by = [](float value, int lanes) {
    return __shfl_down_sync(whole_warp, value, lanes);
  };

  int differences[3] = {};
  int smoothed[3] = {};
  float sums[3][Block] = {};
  // For the row above the last that was scored, `own` is the pixel's score. To be a local maximum,
  // it must exceed `earlier` and at least equal `later`. `widest` is the greatest of three
  // neighbouring scores in that last row.
  float earlier = 0, own = 0, later = 0, widest = 0;
  float best = 0;
  unsigned peaks = 0;
  float peak_scores[strip_rows / 2] = {};
#pragma unroll
  for (int row = 0; row < strip_rows; ++row, pixel += job.frame.pitch) {
    const int left = __ldg(pixel - 1);
    const int right = __ldg(pixel + 1);
    differences[row % 3] = right - left;
    smoothed[row % 3] = left + 2 * __ldg(pixel) + right;
    if (row < 2) continue;
    const auto gradient_x = static_cast<float>(differences[0] + differences[1] + differences[2] +
                                               differences[(row - 1) % 3]);
    const auto gradient_y = static_cast<float>(smoothed[row % 3] - smoothed[(row - 2) % 3]);
    const float products[] = {gradient_x * gradient_x, gradient_x * gradient_y,
                              gradient_y * gradient_y};
    float totals[3];
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      sums[k][row % Block] = products[k];
#pragma unroll
      for (int dx = 1; dx < Block; ++dx) sums[k][row % Block] += right_by(products[k], dx);
      totals[k] = sums[k][(row + 1) % Block];
#pragma unroll
      for (int dy = 1; dy < Block; ++dy) totals[k] += sums[k][(row + 1 + dy) % Block];
    }
    if (row < Block + 1) continue;
    const float before = shi_tomasi_score(totals[0], totals[1], totals[2], Block);
    const float middle = right_by(before, 1);
    const float after = right_by(before, 2);
    const float greatest = fmaxf(fmaxf(before, middle), after);
    const int result = row - Block - 3;
    if (result >= 0 && has_results && top + result < job.frame.height - job.inset() &&
        (job.mask == nullptr || __ldg(job.mask + (top + result) * job.frame.width + x) != 0)) {
      best = fmaxf(best, own);
      // No two local maxima are neighbours, so a pair of rows holds at most one.
      if (own > earlier && own >= fmaxf(later, greatest)) {
        peaks |= 1U << result;
        peak_scores[result / 2] = own;
      }
    }
    earlier = fmaxf(widest, before);
    own = middle;
    later = after;
    widest = greatest;
  }

  for (int half = 16; half > 0; half /= 2)
    best = fmaxf(best, __shfl_xor_sync(whole_warp, best, half));
  const std::uint32_t so_far = lane == 0 ? atomic_max(job.counts->best, __float_as_uint(best)) : 0;
  const float threshold =
      job.threshold(fmaxf(best, __uint_as_float(__shfl_sync(whole_warp, so_far, 0))));
  bool is_kept[strip_rows / 2];
  const auto y_of = [&](int pair) {
    return top + 2 * pair + static_cast<int>(peaks >> (2 * pair + 1) & 1);
  };
#pragma unroll
  for (int pair = 0; pair < strip_rows / 2; ++pair)
    is_kept[pair] = peak_scores[pair] >= threshold && !job.exclusions.has(x, y_of(pair));
  Candidate* list = lists[threadIdx.x / 32];
  int count = 0;
#pragma unroll
  for (int pair = 0; pair < strip_rows / 2; ++pair) {
    const unsigned keeping = __ballot_sync(whole_warp, is_kept[pair]);
    if (is_kept[pair])
      list[count + __popc(keeping & ((1U << lane) - 1))] =
          Candidate::of(peak_scores[pair], x, y_of(pair));
    count += __popc(keeping);
  }
  if (count == 0) return;
  __syncwarp();
  const std::uint32_t first =
      __shfl_sync(whole_warp, lane == 0 ? atomicAdd(&job.counts->candidates, count) : 0, 0);
  for (int k = lane; k < count; k += 32) job.candidates[first + k] = list[k];
}

enum Decision : std::uint32_t { undecided, kept, suppressed };

struct Plan : Selection, SelectionTables {};

template <class Work>
__device__ void for_all(std::uint32_t count, const Work& work) {
  for (auto i = static_cast<std::uint32_t>(thread_index()); i < count; i += gridDim.x * blockDim.x)
    work(i);
}

/// A candidate's bucket. The best scores come first, and each doubling of the score has 128
/// buckets.
__device__ int bin_of(Candidate corner) {
  const int below_most = (__float_as_int(0x1p15f) - __float_as_int(corner.score())) >> 16;
  return min(below_most, SelectionTables::score_bins - 1);
}

/// Suppresses the candidates under the threshold, and links the others into their grid cells'
/// lists.
__global__ void __launch_bounds__(block_threads) link_kernel(const __grid_constant__ Plan plan) {
  await_predecessor();
  const float threshold = plan.threshold(__uint_as_float(plan.counts->best));
  for_all(plan.counts->candidates, [&](std::uint32_t i) {
    const Candidate own = plan.candidates[i];
    plan.decisions[i] = own.score() < threshold ? suppressed : undecided;
    if (own.score() >= threshold)
      plan.next[i] = atomicExch(
          &plan.cells[own.y() / plan.cell_side * plan.cells_x + own.x() / plan.cell_side], i + 1);
  });
}

/// The better candidates near a given one that have not been suppressed yet.
struct StrongerNeighbors {
  static constexpr int most = 8;
  /// Their indices plus 1, so that 0 means none.
  std::uint32_t undecided_ones[most] = {};
  int count = 0;
  std::uint32_t strongest = 0;
  bool has_kept = false;

  __device__ Decision decision() const {
    return has_kept ? suppressed : count == 0 ? kept : undecided;
  }

  /// Reads their decisions again. It can decide to keep the candidate only if they all fit the
  /// list.
  __device__ Decision poll_again(const Plan& plan) const {
    std::uint32_t seen = 0;
#pragma unroll
    for (const std::uint32_t neighbor : undecided_ones)
      seen |= 1U << (neighbor != 0 ? atomic_read(plan.decisions[neighbor - 1]) : suppressed);
    return (seen >> kept & 1) != 0                         ? suppressed
           : (seen >> undecided & 1) == 0 && count <= most ? kept
                                                           : undecided;
  }
};

__device__ __forceinline__ StrongerNeighbors find_stronger_neighbors(const Plan& plan,
                                                                     std::uint32_t i) {
  const Candidate own = plan.candidates[i];
  const int cell_x = own.x() / plan.cell_side;
  const int cell_y = own.y() / plan.cell_side;
  // The lists of nine cells are walked side by side, so that their loads overlap.
  std::uint32_t links[9];
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    const int x = cell_x + k % 3 - 1;
    const int y = cell_y + k / 3 - 1;
    links[k] = x >= 0 && x < plan.cells_x && y >= 0 && y < plan.cells_y
                   ? __ldg(plan.cells + y * plan.cells_x + x)
                   : 0;
  }
  StrongerNeighbors neighbors;
  std::uint64_t best = 0;
  for (bool has_more = true; has_more && !neighbors.has_kept;) {
    Candidate others[9];
    std::uint32_t decisions[9];
    std::uint32_t following[9];
#pragma unroll
    for (int k = 0; k < 9; ++k) {
      others[k] = {links[k] != 0 ? __ldg(&plan.candidates[links[k] - 1].key) : 0};
      decisions[k] = links[k] != 0 ? atomic_read(plan.decisions[links[k] - 1]) : suppressed;
      following[k] = links[k] != 0 ? __ldg(plan.next + links[k] - 1) : 0;
    }
    has_more = false;
#pragma unroll
    for (int k = 0; k < 9; ++k) {
      if (decisions[k] != suppressed && others[k].key > own.key &&
          plan.exclusions.is_near(static_cast<float>(others[k].x() - own.x()),
                                  static_cast<float>(others[k].y() - own.y()))) {
#pragma unroll
        for (int n = StrongerNeighbors::most - 1; n >= 0; --n)
          neighbors.undecided_ones[n] = n > 0 ? neighbors.undecided_ones[n - 1] : links[k];
        ++neighbors.count;
        neighbors.has_kept |= decisions[k] == kept;
        if (others[k].key > best) neighbors.strongest = links[k] - 1;
        best = max(best, others[k].key);
      }
      links[k] = following[k];
      has_more |= links[k] != 0;
    }
  }
  return neighbors;
}

/// Decides every candidate. A thread waits briefly for the threads of its stronger neighbours.
/// Those may not have started, so it then decides the strongest neighbour itself, which is safe
/// because any thread comes to the same decision. Lanes stay in step, so that none spins while a
/// lane that it waits for is stalled.
__global__ void __launch_bounds__(block_threads)
    suppress_kernel(const __grid_constant__ Plan plan) {
  await_predecessor();
  constexpr int most_polls = 16;
  const std::uint32_t count = plan.counts->candidates;
  for_all((count + 31) / 32 * 32, [&](std::uint32_t i) {
    std::uint32_t own = i < count ? atomic_read(plan.decisions[i]) : suppressed;
    for (std::uint32_t at = i; __any_sync(whole_warp, own == undecided);) {
      const StrongerNeighbors neighbors =
          own == undecided ? find_stronger_neighbors(plan, at) : StrongerNeighbors{};
      bool waits = own == undecided;
      for (int poll = 0;
           poll < most_polls &&
           __any_sync(whole_warp,
                      waits && (poll == 0 || neighbors.count <= StrongerNeighbors::most));
           ++poll) {
        const Decision decision = !waits      ? undecided
                                  : poll == 0 ? neighbors.decision()
                                              : neighbors.poll_again(plan);
        if (decision == undecided) continue;
        atomicExch(&plan.decisions[at], decision);
        waits = false;
      }
      at = waits ? neighbors.strongest : i;
      if (own == undecided) own = atomic_read(plan.decisions[i]);
    }
    if (own == kept) atomicAdd(&plan.bin_sizes[bin_of(plan.candidates[i])], 1);
  });
}

constexpr int scan_threads = 1024;

/// Scans the buckets' sizes into their starts, and finds how many candidates lie in the buckets
/// that are needed. It runs as a single block.
__global__ void __launch_bounds__(scan_threads)
    place_bins_kernel(const __grid_constant__ Plan plan) {
  await_predecessor();
  constexpr int each = SelectionTables::score_bins / scan_threads;
  __shared__ std::uint32_t warp_totals[32];
  const auto running_sum = [](std::uint32_t value) {
    for (int step = 1; step < 32; step *= 2) {
      const std::uint32_t before = __shfl_up_sync(whole_warp, value, step);
      if (threadIdx.x % 32 >= step) value += before;
    }
    return value;
  };
  const std::uint32_t wanted = plan.wanted();
  std::uint32_t sizes[each];
  std::uint32_t own = 0;
  for (int k = 0; k < each; ++k) own += sizes[k] = plan.bin_sizes[threadIdx.x * each + k];
  std::uint32_t start = running_sum(own) - own;
  if (threadIdx.x % 32 == 31) warp_totals[threadIdx.x / 32] = start + own;
  __syncthreads();
  const std::uint32_t total = warp_totals[threadIdx.x % 32];
  start += __shfl_sync(whole_warp, running_sum(total) - total, static_cast<int>(threadIdx.x / 32));
  for (int k = 0; k < each; start += sizes[k++]) {
    const int bin = static_cast<int>(threadIdx.x) * each + k;
    plan.bin_starts[bin] = start;
    if (start < wanted && (start + sizes[k] >= wanted || bin == SelectionTables::score_bins - 1)) {
      plan.counts->finalists = start + sizes[k];
      plan.counts->found = min(start + sizes[k], wanted);
    }
  }
}

__global__ void __launch_bounds__(block_threads)
    gather_finalists_kernel(const __grid_constant__ Plan plan) {
  await_predecessor();
  const std::uint32_t finalists = plan.counts->finalists;
  for_all(plan.counts->candidates, [&](std::uint32_t i) {
    const Candidate own = plan.candidates[i];
    const std::uint32_t start = plan.bin_starts[bin_of(own)];
    if (plan.decisions[i] == kept && start < finalists)
      plan.finalists[start + atomicAdd(&plan.bin_fills[bin_of(own)], 1)] = own;
  });
}

__global__ void __launch_bounds__(block_threads) rank_kernel(const __grid_constant__ Plan plan) {
  await_predecessor();
  for_all(plan.counts->finalists, [&](std::uint32_t i) {
    const Candidate own = plan.finalists[i];
    std::uint32_t rank = plan.bin_starts[bin_of(own)];
    const Candidate* bin = plan.finalists + rank;
    const std::uint32_t size = plan.bin_sizes[bin_of(own)];
#pragma unroll 8
    for (std::uint32_t k = 0; k < size; ++k) rank += __ldg(&bin[k].key) > own.key ? 1 : 0;
    if (rank < plan.counts->found) plan.store(rank, own);
  });
}

}  // namespace

void select(Cuda on, const Selection& job, const SelectionTables& tables) {
  const auto strips_x = static_cast<int>(
      divide_up(job.frame.width - 2 * job.inset(), result_columns(job.block_size)));
  const int strips = strips_x * static_cast<int>(divide_up(job.frame.height - 2 * job.inset(),
                                                           result_rows(job.block_size)));
  const auto score = job.block_size == 3   ? score_kernel<3>
                     : job.block_size == 5 ? score_kernel<5>
                                           : score_kernel<7>;
  launch_early(on, score, divide_up(strips, block_warps), block_threads, job, strips_x, strips);
  const Plan plan{job, tables};
  const Index blocks =
      std::min<Index>(divide_up(job.capacity, 8 * block_threads), 8 * on.multiprocessors());
  launch_early(on, link_kernel, blocks, block_threads, plan);
  launch_early(on, suppress_kernel, blocks, block_threads, plan);
  launch_early(on, place_bins_kernel, 1, scan_threads, plan);
  launch_early(on, gather_finalists_kernel, blocks, block_threads, plan);
  launch_early(on, rank_kernel, blocks, block_threads, plan);
}

}  // namespace trilume::track
