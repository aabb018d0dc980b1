#include "core/cuda/check.cuh"
#include "image/pixels.h"

namespace trilume {
namespace {

constexpr int block_threads = 256;

struct TileOrigin {
  int x;
  int y;
  Index image;
};

/// Neighbouring blocks write neighbouring tiles.
__device__ TileOrigin tile_origin(const ImageView& in, int side) {
  const unsigned tiles_x = (in.width + side - 1) / side;
  const unsigned tiles_y = (in.height + side - 1) / side;
  return {static_cast<int>(blockIdx.x / tiles_y % tiles_x * side),
          static_cast<int>(blockIdx.x % tiles_y * side), blockIdx.x / tiles_y / tiles_x};
}

/// Transposes a tile through shared memory, which is padded against bank conflicts. A pixel is
/// `Words` values of type `Word`.
template <class Word, int Words, int Side>
__global__ void __launch_bounds__(block_threads)
    transpose_kernel(const ImageView in, const MutableImageView out) {
  constexpr int row_words = Side * Words;
  constexpr int rounds = Side * row_words / block_threads;
  __shared__ Word tile[Side][row_words + (sizeof(Word) < 4 ? 4 / sizeof(Word) : 1)];
  const TileOrigin at = tile_origin(in, Side);
  const int columns = in.width - at.x;
  const int rows = in.height - at.y;
  Word words[rounds] = {};
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    const int y = (round * block_threads + threadIdx.x) / row_words;
    const int word = (round * block_threads + threadIdx.x) % row_words;
    if (y < rows && word < columns * Words)
      words[round] = in.row<Word>(at.y + y, at.image)[at.x * Words + word];
  }
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    const unsigned i = round * block_threads + threadIdx.x;
    tile[i / row_words][i % row_words] = words[round];
  }
  __syncthreads();
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    const int x = (round * block_threads + threadIdx.x) / row_words;
    const int word = (round * block_threads + threadIdx.x) % row_words;
    if (x < columns && word < rows * Words)
      out.row<Word>(at.x + x, at.image)[at.y * Words + word] =
          tile[word / Words][x * Words + word % Words];
  }
}

constexpr int byte_side = 128;

/// The fast path for pixels of one byte and sides that are multiples of four. Each thread
/// transposes squares of 4x4 in registers.
__global__ void __launch_bounds__(block_threads)
    transpose_bytes_kernel(const ImageView in, const MutableImageView out) {
  constexpr int side = byte_side / 4;
  constexpr int warps = block_threads / 32;
  __shared__ std::uint32_t tile[4][side][side + 1];
  const TileOrigin at = tile_origin(in, byte_side);
  const auto lane = static_cast<int>(threadIdx.x % 32);
  const auto warp = static_cast<int>(threadIdx.x / 32);
#pragma unroll
  for (int round = 0; round < side / warps; ++round) {
    const int y = round * warps + warp;
    std::uint32_t rows[4] = {};
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (at.y + 4 * y < in.height && at.x + 4 * lane < in.width)
        rows[k] = __ldg(in.row<std::uint32_t>(at.y + 4 * y + k, at.image) + at.x / 4 + lane);
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const unsigned pair = 0x40 + 0x11 * k;
      tile[k][lane][y] = __byte_perm(__byte_perm(rows[0], rows[1], pair),
                                     __byte_perm(rows[2], rows[3], pair), 0x5410);
    }
  }
  __syncthreads();
#pragma unroll
  for (int round = 0; round < byte_side / warps; ++round) {
    const int x = round * warps + warp;
    if (at.x + x < in.width && at.y + 4 * lane < in.height)
      out.row<std::uint32_t>(at.x + x, at.image)[at.y / 4 + lane] = tile[x % 4][x / 4][lane];
  }
}

Index tile_count(const ImageView& in, int side) {
  return in.count * divide_up(in.width, side) * divide_up(in.height, side);
}

template <class Word>
void swap_as(Cuda on, const ImageView& in, const MutableImageView& out) {
  with_channels(in.channels * size_of(in.type) / static_cast<int>(sizeof(Word)), [&]<int Words>() {
    constexpr int side = Words == 1 ? 64 : 32;
    launch(on, transpose_kernel<Word, Words, side>, tile_count(in, side), block_threads, in, out);
  });
}

}  // namespace

void swap_axes(Cuda on, const ImageView& in, const MutableImageView& out) {
  const int bytes = in.channels * size_of(in.type);
  const auto has_words_of = [&](int size) { return is_aligned(in, size) && is_aligned(out, size); };
  if (bytes == 1 && has_words_of(4) && in.width % 4 == 0 && in.height % 4 == 0)
    return launch(on, transpose_bytes_kernel, tile_count(in, byte_side), block_threads, in, out);
  if (bytes % 4 == 0 && has_words_of(4)) return swap_as<std::uint32_t>(on, in, out);
  if (bytes % 2 == 0 && has_words_of(2)) return swap_as<std::uint16_t>(on, in, out);
  swap_as<std::uint8_t>(on, in, out);
}

}  // namespace trilume
