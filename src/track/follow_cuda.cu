// The tracker's GPU schedule: a warp takes each point, and a lane each column of its window.

#include "core/cuda/early_launch.cuh"
#include "core/math/rounding.h"
#include "track/affine_fit.h"
#include "track/lucas_kanade.h"

namespace trilume::track {
namespace {

constexpr int block_threads = 32;
/// A window of the default side keeps its rows in registers. Other sides use local memory.
constexpr int usual_side = 21;

/// The GPU's `Row`, of which each lane holds one column.
struct Lane {
  float v;

  Lane() = default;
  __device__ Lane(float value) : v(value) {}

  __device__ static unsigned index() { return threadIdx.x % 32; }
  __device__ static Lane columns() { return static_cast<float>(index()); }
  __device__ static bool is_writer() { return index() == 0; }
  __device__ static void synchronize() { __syncwarp(); }
  __device__ static Lane load(const float* values) { return values[index()]; }
  __device__ static Lane load(const std::uint8_t* values) { return float_from(values[index()]); }
  __device__ static void copy(const std::uint8_t* from, std::uint8_t* to, int count) {
    to[index()] = __ldg(from + index());
    if (index() + 32 < count) to[index() + 32] = __ldg(from + index() + 32);
  }
  __device__ static void gather_pair(const std::uint8_t* bytes, int pitch, Lane x, Lane y,
                                     Lane& first, Lane& second) {
    const std::uint8_t* at = bytes + (from_whole(y.v) * pitch + from_whole(x.v));
    first = float_from(__ldg(at));
    second = float_from(__ldg(at + 1));
  }

  __device__ friend Lane operator+(Lane a, Lane b) { return a.v + b.v; }
  __device__ friend Lane operator-(Lane a, Lane b) { return a.v - b.v; }
  __device__ friend Lane operator*(Lane a, Lane b) { return a.v * b.v; }
  __device__ friend Lane fma(Lane a, Lane b, Lane c) { return fmaf(a.v, b.v, c.v); }
  __device__ friend Lane minimum(Lane a, Lane b) { return fminf(a.v, b.v); }
  __device__ friend Lane maximum(Lane a, Lane b) { return fmaxf(a.v, b.v); }
  /// The argument must not be negative.
  __device__ friend Lane floor(Lane a) { return __fadd_rd(a.v, 0x1p23f) - 0x1p23f; }
  __device__ friend Lane where_equal(Lane a, Lane b, Lane value) {
    return a.v == b.v ? value.v : 0;
  }
  __device__ friend float sum(Lane a) {
#pragma unroll
    for (int half = 16; half > 0; half /= 2) a.v += __shfl_xor_sync(whole_warp, a.v, half);
    return a.v;
  }

 private:
  __device__ static int from_whole(float whole) {
    return __float_as_int(whole + 0x1p23f) & 0x7FFFFF;
  }
};

template <class Worker, class Job>
__global__ void __launch_bounds__(block_threads, 12)
    follow_kernel(const __grid_constant__ Job job) {
  await_predecessor();
  Worker(job).run(blockIdx.x);
}

template <template <class, int> class Worker, class Job>
void follow_with(Cuda on, const Job& job) {
  launch_early(on,
               job.window.side == usual_side ? follow_kernel<Worker<Lane, usual_side>, Job>
                                             : follow_kernel<Worker<Lane, 0>, Job>,
               job.count, block_threads, job);
}

}  // namespace

void follow(Cuda on, const FlowJob& job) { follow_with<LucasKanade>(on, job); }
void follow(Cuda on, const AppearanceJob& job) { follow_with<AffineFit>(on, job); }

}  // namespace trilume::track
