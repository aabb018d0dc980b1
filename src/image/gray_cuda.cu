#include "core/cuda/check.cuh"
#include "image/gray.h"

namespace trilume {
namespace {

constexpr int block_threads = 256;

/// Each thread converts `Pixels` neighbouring pixels, with the widest loads and one store.
template <class T, int Channels, int Pixels>
__global__ void __launch_bounds__(block_threads)
    gray_kernel(const ImageView in, const MutableImageView out, int groups) {
  const Index row = thread_index() / groups;
  const Index image = in.count == 1 ? 0 : row / in.height;
  if (row >= in.count * in.height) return;
  const auto y = static_cast<int>(row - image * in.height);
  const auto x = static_cast<int>(thread_index() - row * groups) * Pixels;
  const T* from = in.row<T>(y, image) + x * Channels;
  T* to = out.row<T>(y, image) + x;
  if (Pixels == 1 || x + Pixels > in.width) {
    for (int k = 0; k < min(Pixels, in.width - x); ++k)
      to[k] = gray_of<Channels>(from + k * Channels);
    return;
  }
  if constexpr (Pixels > 1) {
    uint4 words[Channels];
#pragma unroll
    for (int k = 0; k < Channels; ++k) words[k] = __ldg(reinterpret_cast<const uint4*>(from) + k);
    T values[Pixels * Channels];
    memcpy(values, words, sizeof(words));
    T grays[Pixels];
#pragma unroll
    for (int k = 0; k < Pixels; ++k) grays[k] = gray_of<Channels>(values + k * Channels);
    memcpy(words, grays, sizeof(grays));
    *reinterpret_cast<uint4*>(to) = words[0];
  }
}

}  // namespace

void make_gray(Cuda on, const ImageView& in, const MutableImageView& out) {
  with_pixel_type(in.type, [&]<class T>(T) {
    with_channels(in.channels, [&]<int Channels>() {
      constexpr int most = sizeof(uint4) / sizeof(T);
      const bool is_wide = is_aligned(in, sizeof(uint4)) && is_aligned(out, sizeof(uint4));
      const auto groups = static_cast<int>(divide_up(in.width, is_wide ? most : 1));
      launch(on, is_wide ? gray_kernel<T, Channels, most> : gray_kernel<T, Channels, 1>,
             divide_up(in.count * in.height * groups, block_threads), block_threads, in, out,
             groups);
    });
  });
}

}  // namespace trilume
