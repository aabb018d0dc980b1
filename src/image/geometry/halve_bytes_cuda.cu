#include "core/cuda/check.cuh"
#include "image/geometry/interpolation.h"

namespace trilume {
namespace {

constexpr int block_threads = 128;
constexpr int rows_each = 2;
constexpr int rows_read = 2 * rows_each + 3;

/// A thread computes four pixels in each of its rows, from four words of each row that it reads.
__global__ void __launch_bounds__(block_threads)
    halve_kernel(const ImageView in, const MutableImageView out, unsigned blocks_x,
                 unsigned blocks_y, bool has_words) {
  const int x = 4 * static_cast<int>(blockIdx.x % blocks_x * block_threads + threadIdx.x);
  const int top = static_cast<int>(blockIdx.x / blocks_x % blocks_y * rows_each);
  const Index image = blockIdx.x / blocks_x / blocks_y;
  if (x >= out.width) return;
  const std::uint8_t* rows[rows_read];
#pragma unroll
  for (int j = 0; j < rows_read; ++j)
    rows[j] = in.row<std::uint8_t>(reflected(2 * top + j - 2, in.height), image);
  unsigned words[rows_read][4] = {};
  if (has_words && x > 0 && 2 * x + 12 <= in.width) {
#pragma unroll
    for (int i = 0; i < 4 * rows_read; ++i)
      words[i / 4][i % 4] =
          __ldg(reinterpret_cast<const unsigned*>(rows[i / 4] + 2 * x - 4) + i % 4);
  } else {
    int columns[11];
#pragma unroll
    for (int k = 0; k < 11; ++k) columns[k] = reflected(2 * x + k - 2, in.width);
#pragma unroll
    for (int i = 0; i < 11 * rows_read; ++i)
      words[i / 11][(i % 11 + 2) / 4] |= unsigned{rows[i / 11][columns[i % 11]]}
                                         << 8 * ((i % 11 + 2) % 4);
  }
  unsigned across[rows_read][4];
#pragma unroll
  for (int i = 0; i < 2 * rows_read; ++i) {
    const unsigned* from = words[i / 2] + i % 2;
    across[i / 2][i % 2 * 2] = __dp4a(from[0], 0x04010000U, __dp4a(from[1], 0x00010406U, 0U));
    across[i / 2][i % 2 * 2 + 1] = __dp4a(from[1], 0x04060401U, from[2] & 255);
  }
#pragma unroll
  for (int j = 0; j < rows_each && top + j < out.height; ++j) {
    unsigned four = 0;
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const auto at = [&](int row) { return across[2 * j + row][k]; };
      four |= byte_from_sum(at(0) + at(4) + 4 * (at(1) + at(3)) + 6 * at(2)) << 8 * k;
    }
    std::uint8_t* to = out.row<std::uint8_t>(top + j, image) + x;
    if (has_words && x + 4 <= out.width) {
      *reinterpret_cast<unsigned*>(to) = four;
    } else {
      for (int k = 0; k < min(4, out.width - x); ++k) to[k] = four >> 8 * k;
    }
  }
}

}  // namespace

void halve_bytes(Cuda on, const ImageView& in, const MutableImageView& out) {
  const auto blocks_x = static_cast<unsigned>(divide_up(out.width, 4 * block_threads));
  const auto blocks_y = static_cast<unsigned>(divide_up(out.height, rows_each));
  launch(on, halve_kernel, in.count * blocks_x * blocks_y, block_threads, in, out, blocks_x,
         blocks_y, is_aligned(in, 4) && is_aligned(out, 4));
}

}  // namespace trilume
