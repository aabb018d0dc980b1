#include "core/cuda/check.cuh"
#include "image/geometry/resample_kernels.h"

namespace trilume {
namespace {

constexpr int block_threads = 128;
constexpr int rows_each = 8;

/// A thread computes one value in each of several rows. `Taps` is the number of taps along both
/// axes, and `Channels` the number of channels. Either is 0 if it is known only at run time.
template <class T, int Taps, int Channels = 0>
__global__ void __launch_bounds__(block_threads, Taps == 2 ? 8 : 0)
    resample_kernel(const __grid_constant__ Resampling job, unsigned blocks_x, unsigned blocks_y) {
  const int value = static_cast<int>(blockIdx.x % blocks_x * block_threads + threadIdx.x);
  const int top = static_cast<int>(blockIdx.x / blocks_x % blocks_y * rows_each);
  const Index image = blockIdx.x / blocks_x / blocks_y;
  if (value >= job.out.row_values()) return;
  const int channels = Channels > 0 ? Channels : job.in.channels;
  const int x = value / channels;
  const std::byte* first = job.in.row<std::byte>(0, image) + (value - x * channels) * sizeof(T);
  float totals[rows_each] = {};
#pragma unroll
  for (int j = 0; j < rows_each; ++j) {
    const int y = min(top + j, job.out.height - 1);
#pragma unroll(Taps == 0 ? 1 : Taps)
    for (int i = 0; i < (Taps == 0 ? job.x.count : Taps); ++i) {
      const Tap across = job.x.at(x, i);
      const std::byte* column = first + across.pixel * channels * sizeof(T);
      float down_sum = 0;
#pragma unroll(Taps == 0 ? 2 : Taps)
      for (int k = 0; k < (Taps == 0 ? job.y.count : Taps); ++k) {
        const Tap down = job.y.at(y, k);
        down_sum =
            fmaf(down.weight,
                 float_from(__ldg(reinterpret_cast<const T*>(column + down.pixel * job.in.pitch))),
                 down_sum);
      }
      totals[j] = fmaf(across.weight, down_sum, totals[j]);
    }
  }
#pragma unroll
  for (int j = 0; j < rows_each; ++j) {
    if (top + j < job.out.height)
      store_streaming(job.out.row<T>(top + j, image) + value, rounded_to<T>(totals[j]));
  }
}

}  // namespace

void resample(Cuda on, const Resampling& job) {
  const auto blocks_x = static_cast<unsigned>(divide_up(job.out.row_values(), block_threads));
  const auto blocks_y = static_cast<unsigned>(divide_up(job.out.height, rows_each));
  const int taps = job.x.count == job.y.count ? job.x.count : 0;
  with_pixel_type(job.in.type, [&]<class T>(T) {
    const auto kernel = taps == 2 && job.in.channels == 1 ? resample_kernel<T, 2, 1>
                        : taps == 2                       ? resample_kernel<T, 2>
                        : taps == 4                       ? resample_kernel<T, 4>
                                                          : resample_kernel<T, 0>;
    launch(on, kernel, job.in.count * blocks_x * blocks_y, block_threads, job, blocks_x, blocks_y);
  });
}

void resample_with_alpha(Cuda on, const Resampling& job) {
  const PixelRuns runs(job.out);
  with_alpha_layout(job.in, [&]<class T, int Channels>() {
    for_each(on, runs.size(), ResampleWithAlpha<T, Channels>{job, runs});
  });
}

}  // namespace trilume
