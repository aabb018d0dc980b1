// Taking corners from the best down keeps a candidate exactly when no better one nearby is kept. So
// all are judged at once, each by its neighbours, and only those that are kept are ranked. Counts
// stay on the device, so kernels of a fixed size loop over them.

#include "core/cuda/early_launch.cuh"
#include "track/selector.h"

namespace trilume::track {
namespace {

constexpr int block_threads = 128;
constexpr int block_warps = block_threads / 32;
/// That a warp reads.
constexpr int strip_rows = 32;

__host__ __device__ constexpr int result_columns(int block_size) { return 32 - block_size - 1; }
__host__ __device__ constexpr int result_rows(int block_size) {
  return strip_rows - block_size - 3;
}

/// A warp walks down a strip, with a lane for each column.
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
  // Of the row above the last that was scored: what a peak must beat, its score, and what it must
  // match; and the greatest of three in that last row.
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
    const auto slope_x = static_cast<float>(differences[0] + differences[1] + differences[2] +
                                            differences[(row - 1) % 3]);
    const auto slope_y = static_cast<float>(smoothed[row % 3] - smoothed[(row - 2) % 3]);
    const float products[] = {slope_x * slope_x, slope_x * slope_y, slope_y * slope_y};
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
    const float before = score_of(totals[0], totals[1], totals[2], Block);
    const float middle = right_by(before, 1);
    const float after = right_by(before, 2);
    const float greatest = fmaxf(fmaxf(before, middle), after);
    const int result = row - Block - 3;
    if (result >= 0 && has_results && top + result < job.frame.height - job.inset() &&
        (job.mask == nullptr || __ldg(job.mask + (top + result) * job.frame.width + x) != 0)) {
      best = fmaxf(best, own);
      // No two peaks are neighbours.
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

enum Verdict : std::uint32_t { open, kept, dropped };

struct Plan : Selection, SelectionTables {};

template <class Work>
__device__ void for_all(std::uint32_t count, const Work& work) {
  for (auto i = static_cast<std::uint32_t>(thread_index()); i < count; i += gridDim.x * blockDim.x)
    work(i);
}

/// From the best down, with 128 for each doubling of the score.
__device__ int bin_of(Candidate corner) {
  const int below_most = (__float_as_int(0x1p15f) - __float_as_int(corner.score())) >> 16;
  return min(below_most, SelectionTables::score_bins - 1);
}

__global__ void __launch_bounds__(block_threads) link_kernel(const __grid_constant__ Plan plan) {
  await_predecessor();
  const float threshold = plan.threshold(__uint_as_float(plan.counts->best));
  for_all(plan.counts->candidates, [&](std::uint32_t i) {
    const Candidate own = plan.candidates[i];
    plan.verdicts[i] = own.score() < threshold ? dropped : open;
    if (own.score() >= threshold)
      plan.next[i] = atomicExch(
          &plan.cells[own.y() / plan.cell_side * plan.cells_x + own.x() / plan.cell_side], i + 1);
  });
}

/// The better candidates near one that are not yet dropped.
struct Rivals {
  static constexpr int most = 8;
  /// Counted from 1.
  std::uint32_t open_ones[most] = {};
  int count = 0;
  std::uint32_t strongest = 0;
  bool has_kept = false;

  __device__ Verdict verdict() const { return has_kept ? dropped : count == 0 ? kept : open; }

  /// Reads their verdicts again, if it knows them all.
  __device__ Verdict look_again(const Plan& plan) const {
    std::uint32_t seen = 0;
#pragma unroll
    for (const std::uint32_t rival : open_ones)
      seen |= 1U << (rival != 0 ? atomic_read(plan.verdicts[rival - 1]) : dropped);
    return (seen >> kept & 1) != 0                    ? dropped
           : (seen >> open & 1) == 0 && count <= most ? kept
                                                      : open;
  }
};

__device__ __forceinline__ Rivals find_rivals(const Plan& plan, std::uint32_t i) {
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
  Rivals rivals;
  std::uint64_t best = 0;
  for (bool has_more = true; has_more && !rivals.has_kept;) {
    Candidate others[9];
    std::uint32_t verdicts[9];
    std::uint32_t following[9];
#pragma unroll
    for (int k = 0; k < 9; ++k) {
      others[k] = {links[k] != 0 ? __ldg(&plan.candidates[links[k] - 1].key) : 0};
      verdicts[k] = links[k] != 0 ? atomic_read(plan.verdicts[links[k] - 1]) : dropped;
      following[k] = links[k] != 0 ? __ldg(plan.next + links[k] - 1) : 0;
    }
    has_more = false;
#pragma unroll
    for (int k = 0; k < 9; ++k) {
      if (verdicts[k] != dropped && others[k].key > own.key &&
          plan.exclusions.is_near(static_cast<float>(others[k].x() - own.x()),
                                  static_cast<float>(others[k].y() - own.y()))) {
#pragma unroll
        for (int n = Rivals::most - 1; n >= 0; --n)
          rivals.open_ones[n] = n > 0 ? rivals.open_ones[n - 1] : links[k];
        ++rivals.count;
        rivals.has_kept |= verdicts[k] == kept;
        if (others[k].key > best) rivals.strongest = links[k] - 1;
        best = max(best, others[k].key);
      }
      links[k] = following[k];
      has_more |= links[k] != 0;
    }
  }
  return rivals;
}

/// A thread waits a little for its rivals' own threads. Those may not have started, so it then
/// judges the strongest rival itself; any thread comes to the same verdict. Lanes stay in step, so
/// that none spins while another that it waits for stands still.
__global__ void __launch_bounds__(block_threads) judge_kernel(const __grid_constant__ Plan plan) {
  await_predecessor();
  constexpr int most_looks = 16;
  const std::uint32_t count = plan.counts->candidates;
  for_all((count + 31) / 32 * 32, [&](std::uint32_t i) {
    std::uint32_t own = i < count ? atomic_read(plan.verdicts[i]) : dropped;
    for (std::uint32_t at = i; __any_sync(whole_warp, own == open);) {
      const Rivals rivals = own == open ? find_rivals(plan, at) : Rivals{};
      bool waits = own == open;
      for (int look = 0;
           look < most_looks &&
           __any_sync(whole_warp, waits && (look == 0 || rivals.count <= Rivals::most));
           ++look) {
        const Verdict verdict = !waits      ? open
                                : look == 0 ? rivals.verdict()
                                            : rivals.look_again(plan);
        if (verdict == open) continue;
        atomicExch(&plan.verdicts[at], verdict);
        waits = false;
      }
      at = waits ? rivals.strongest : i;
      if (own == open) own = atomic_read(plan.verdicts[i]);
    }
    if (own == kept) atomicAdd(&plan.bin_sizes[bin_of(plan.candidates[i])], 1);
  });
}

constexpr int scan_threads = 1024;

/// One block.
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
    if (plan.verdicts[i] == kept && start < finalists)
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
  launch_early(on, judge_kernel, blocks, block_threads, plan);
  launch_early(on, place_bins_kernel, 1, scan_threads, plan);
  launch_early(on, gather_finalists_kernel, blocks, block_threads, plan);
  launch_early(on, rank_kernel, blocks, block_threads, plan);
}

}  // namespace trilume::track
