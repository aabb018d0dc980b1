#include "core/cuda/check.cuh"
#include "image/geometry/interpolation.h"

namespace trilume {
namespace {

constexpr int block_threads = 256;
constexpr int rows_each = 8;

__host__ __device__ int pixels_each(int channels) { return (block_threads / channels - 3) / 2; }

template <class Value>
__device__ __forceinline__ float weighted(const Value& value) {
  float total = 0;
#pragma unroll
  for (int k = 0; k < 5; ++k) total = fmaf(halving_weight(k), value(k), total);
  return total;
}

/// Each thread sums down one column into shared memory. Half of them then sum along the rows.
template <class T>
__global__ void __launch_bounds__(block_threads)
    halve_kernel(const ImageView in, const MutableImageView out, unsigned blocks_x,
                 unsigned blocks_y) {
  __shared__ float sums[rows_each][block_threads];
  const int channels = in.channels;
  const int left = static_cast<int>(blockIdx.x % blocks_x) * pixels_each(channels);
  const int top = static_cast<int>(blockIdx.x / blocks_x % blocks_y * rows_each);
  const Index image = blockIdx.x / blocks_x / blocks_y;
  const int pixel = static_cast<int>(threadIdx.x) / channels;
  const int channel = static_cast<int>(threadIdx.x) - pixel * channels;
  const int column =
      reflected(min(2 * left + pixel - 2, in.width + 2), in.width) * channels + channel;
  const int own_row = reflected(2 * top - 2 + static_cast<int>(threadIdx.x % 32), in.height);
  T values[2 * rows_each + 3];
#pragma unroll
  for (int j = 0; j < 2 * rows_each + 3; ++j)
    values[j] = __ldg(in.row<T>(__shfl_sync(whole_warp, own_row, j), image) + column);
#pragma unroll
  for (int j = 0; j < rows_each; ++j)
    sums[j][threadIdx.x] = weighted([&](int k) { return float_from(values[2 * j + k]); });
  __syncthreads();
  if (pixel >= pixels_each(channels) || left + pixel >= out.width) return;
#pragma unroll
  for (int j = 0; j < rows_each; ++j) {
    const float total =
        weighted([&](int k) { return sums[j][(2 * pixel + k) * channels + channel]; });
    if (top + j < out.height)
      out.row<T>(top + j, image)[left * channels + threadIdx.x] = rounded_to<T>(total);
  }
}

}  // namespace

void halve_any(Cuda on, const ImageView& in, const MutableImageView& out) {
  const auto blocks_x = static_cast<unsigned>(divide_up(out.width, pixels_each(in.channels)));
  const auto blocks_y = static_cast<unsigned>(divide_up(out.height, rows_each));
  with_pixel_type(in.type, [&]<class T>(T) {
    launch(on, halve_kernel<T>, in.count * blocks_x * blocks_y, block_threads, in, out, blocks_x,
           blocks_y);
  });
}

}  // namespace trilume
