#include "core/cuda/early_launch.cuh"
#include "track/roster_kernels.h"

namespace trilume::track {
namespace {

constexpr int block_threads = 1024;

/// Each block counts the survivors before it by itself, which is faster than a scan for so few.
__global__ void __launch_bounds__(block_threads) sift_kernel(const __grid_constant__ Sifting job) {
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

void sift(Cuda on, const Sifting& job) {
  launch_early(on, sift_kernel, divide_up(job.capacity, block_threads), block_threads, job);
}

}  // namespace trilume::track
