#include "core/cuda/check.cuh"
#include "image/geometry/warp.h"

namespace trilume {
namespace {

constexpr int tile_side = 32;
constexpr int rows_each = 4;
constexpr int block_threads = tile_side * tile_side / rows_each;

/// Handles the pixels near an edge. It is not inlined, so that the kernel's registers serve only
/// the inner pixels.
template <class T, int Taps>
__device__ __noinline__ void warp_edge(const Warp& job, int x, int top, Index image) {
#pragma unroll 1
  for (int y = top; y < min(top + rows_each, job.out.height); ++y) {
    SourceCoordinate column;
    SourceCoordinate row;
    job.locate(x, y, column, row);
    job.sample_outer<T, Taps>(job.in.row<std::byte>(0, image), column, row,
                              job.out.row<T>(y, image) + x * job.in.channels);
  }
}

/// `Channels` is the image's number of channels, or 0 if that is known only at run time.
template <class T, int Taps, int Channels>
__global__ void __launch_bounds__(block_threads)
    warp_kernel(const __grid_constant__ Warp job, unsigned tiles_x, unsigned tiles_y) {
  const int x = static_cast<int>(blockIdx.x % tiles_x * tile_side + threadIdx.x % tile_side);
  const int top = static_cast<int>(blockIdx.x / tiles_x % tiles_y * tile_side +
                                   threadIdx.x / tile_side * rows_each);
  const Index image = blockIdx.x / tiles_x / tiles_y;
  if (x >= job.out.width) return;
  const int channels = Channels > 0 ? Channels : job.in.channels;
  const std::byte* source = job.in.row<std::byte>(0, image);
  SourceCoordinate columns[rows_each];
  SourceCoordinate rows[rows_each];
  bool is_inner = top + rows_each <= job.out.height;
#pragma unroll
  for (int j = 0; j < rows_each; ++j) {
    job.locate(x, 1.0 * top + j, columns[j], rows[j]);
    is_inner &= job.is_inner<Taps>(columns[j], rows[j]);
  }
  if (!is_inner) return warp_edge<T, Taps>(job, x, top, image);
  // It takes one channel of all the rows at a time, so that their loads are in flight together.
  for (int c = 0; c < channels; ++c) {
    T values[rows_each];
#pragma unroll
    for (int j = 0; j < rows_each; ++j)
      values[j] = job.sample_inner<T, Taps>(source, channels, c, columns[j], rows[j]);
#pragma unroll
    for (int j = 0; j < rows_each; ++j)
      store_streaming(job.out.row<T>(top + j, image) + x * channels + c, values[j]);
  }
}

}  // namespace

void run_warp(Cuda on, const Warp& job) {
  const auto tiles_x = static_cast<unsigned>(divide_up(job.out.width, tile_side));
  const auto tiles_y = static_cast<unsigned>(divide_up(job.out.height, tile_side));
  job.with_type_and_taps([&]<class T, int Taps>() {
    const auto kernel = job.in.channels == 1 ? warp_kernel<T, Taps, 1> : warp_kernel<T, Taps, 0>;
    launch(on, kernel, job.in.count * tiles_x * tiles_y, block_threads, job, tiles_x, tiles_y);
  });
}

}  // namespace trilume
