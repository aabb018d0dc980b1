#include "core/cuda/early_launch.cuh"
#include "track/track_list_kernels.h"

namespace trilume::track {
namespace {

constexpr int block_threads = 1024;

/// Each block counts the survivors before it by itself. For so few tracks, that is faster than a
/// device-wide scan.
__global__ void __launch_bounds__(block_threads)
    compact_tracks_kernel(const __grid_constant__ Compaction job) {
  await_predecessor();
  __shared__ std::uint32_t earlier;
  __shared__ std::uint32_t in_warps[32];
  if (threadIdx.x == 0) earlier = 0;
  __syncthreads();
  const auto own = static_cast<std::uint32_t>(thread_index());
  const unsigned lane = threadIdx.x % 32;
  std::uint32_t before = 0;
#pragma unroll 4
  for (std::uint32_t i = threadIdx.x; i < own; i += block_threads)
    before += __popc(__ballot_sync(whole_warp, job.survives(i)));
  const unsigned surviving = __ballot_sync(whole_warp, job.survives(own));
  if (lane == 0) {
    atomicAdd(&earlier, before);
    in_warps[threadIdx.x / 32] = __popc(surviving);
  }
  __syncthreads();
  before = earlier + __popc(surviving & ((1U << lane) - 1));
  for (unsigned warp = 0; warp < threadIdx.x / 32; ++warp) before += in_warps[warp];
  if (own < job.capacity) job.move(own, before);
}

}  // namespace

void compact_tracks(Cuda on, const Compaction& job) {
  launch_early(on, compact_tracks_kernel, divide_up(job.capacity, block_threads), block_threads,
               job);
}

}  // namespace trilume::track
