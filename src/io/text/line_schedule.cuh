#pragma once

// A block takes one tile. Its threads list the lines that start there, and then take one each.

#include <cub/block/block_scan.cuh>

#include "trilume/core/buffer.h"

#include "core/cuda/check.cuh"
#include "core/span.h"
#include "io/text/characters.h"

namespace trilume {
namespace line_tiles {

constexpr int block_size = 256;
constexpr int bytes_per_thread = 32;
constexpr int tile_bytes = block_size * bytes_per_thread;

using LineScan = cub::BlockScan<std::uint32_t, block_size, cub::BLOCK_SCAN_WARP_SCANS>;

struct TileLines {
  LineScan::TempStorage scan;
  std::uint16_t offsets[tile_bytes];
};

/// Returns a mask with a bit set for each of 32 bytes that equals `c`.
__device__ inline std::uint32_t find_in_words(const uint4 (&halves)[2], char c) {
  const std::uint32_t words[8] = {halves[0].x, halves[0].y, halves[0].z, halves[0].w,
                                  halves[1].x, halves[1].y, halves[1].z, halves[1].w};
  std::uint32_t found = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    // The product adds up one chosen bit from each byte.
    const std::uint32_t marks = __vcmpeq4(words[i], 0x01010101U * c) & 0x08040201U;
    found |= (marks * 0x01010101U >> 24) << (4 * i);
  }
  return found;
}

/// Returns how many lines start in the block's tile.
__device__ inline std::uint32_t list_lines(Span<const char> text, TileLines& lines) {
  const Index offset = thread_index() * bytes_per_thread;
  std::uint32_t starts = 0;
  if (offset < text.size()) {
    const char* bytes = text.data() + offset;
    const uint4 halves[2] = {reinterpret_cast<const uint4*>(bytes)[0],
                             reinterpret_cast<const uint4*>(bytes)[1]};
    const std::uint32_t feeds = find_in_words(halves, '\n');
    starts = feeds << 1 | (find_in_words(halves, '\r') << 1 & ~feeds);
    if (offset == 0 || breaks_line(bytes[-1], bytes[0])) starts |= 1;
    if (text.size() - offset < bytes_per_thread) starts &= (1U << (text.size() - offset)) - 1;
  }
  std::uint32_t place = 0;
  std::uint32_t count = 0;
  LineScan(lines.scan).ExclusiveSum(count_bits(starts), place, count);
  for (; starts != 0; starts &= starts - 1) {
    lines.offsets[place++] = threadIdx.x * bytes_per_thread + lowest_bit(starts);
  }
  __syncthreads();
  return count;
}

/// Returns the sum over the threads before this one, plus `total`, which grows by the block's sum.
template <class Counts>
__device__ Counts scan_block(const Counts& own, Counts& total) {
  using CountScan = cub::BlockScan<Counts, block_size, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename CountScan::TempStorage storage;
  Counts before;
  Counts sum;
  const auto add = [](const Counts& a, const Counts& b) { return a + b; };
  CountScan(storage).ExclusiveScan(own, before, total, add, sum);
  __syncthreads();
  total = total + sum;
  return before;
}

template <class Lines, class Counts>
__global__ void __launch_bounds__(block_size)
    count_kernel(Span<const char> text, Counts* tiles, const __grid_constant__ Lines parser) {
  __shared__ TileLines lines;
  const std::uint32_t count = list_lines(text, lines);
  const char* tile = text.data() + Index{blockIdx.x} * tile_bytes;
  Counts own{};
  for (std::uint32_t i = threadIdx.x; i < count; i += block_size)
    parser.count(tile + lines.offsets[i], own);
  Counts total{};
  scan_block(own, total);
  if (threadIdx.x == 0) tiles[blockIdx.x] = total;
}

constexpr int sum_block_size = 1024;

/// Takes the exclusive prefix sum of the tiles' counts, with one block for each field, since a
/// window has only a few thousand tiles.
template <class Counts>
__global__ void __launch_bounds__(sum_block_size) sum_kernel(Counts* tiles, Index count) {
  using Scan = cub::BlockScan<std::uint32_t, sum_block_size, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  std::uint32_t* field = reinterpret_cast<std::uint32_t*>(tiles) + blockIdx.x;
  std::uint32_t total = 0;
  for (Index first = 0; first <= count; first += sum_block_size) {
    const Index i = first + threadIdx.x;
    std::uint32_t before = 0;
    std::uint32_t sum = 0;
    Scan(storage).ExclusiveSum(i < count ? field[i * gridDim.x] : 0, before, sum);
    __syncthreads();
    if (i <= count) field[i * gridDim.x] = total + before;
    total += sum;
  }
}

template <class Lines, class Counts>
__global__ void __launch_bounds__(block_size)
    parse_kernel(Span<const char> text, const Counts* tiles, const __grid_constant__ Lines parser) {
  __shared__ TileLines lines;
  const std::uint32_t count = list_lines(text, lines);
  const char* tile = text.data() + Index{blockIdx.x} * tile_bytes;
  Counts total = tiles[blockIdx.x];
  for (std::uint32_t first = 0; first < count; first += block_size) {
    const std::uint32_t i = first + threadIdx.x;
    Counts own{};
    if (i < count) parser.count(tile + lines.offsets[i], own);
    Counts next = scan_block(own, total);
    if (i < count) parser.parse(tile + lines.offsets[i], next);
  }
}

}  // namespace line_tiles

template <class Lines>
Buffer<typename Lines::Counts> count_tiles(Cuda on, Span<const char> text, const Lines& lines) {
  using namespace line_tiles;
  using Counts = typename Lines::Counts;
  const Index count = divide_up(text.size(), tile_bytes);
  Buffer<Counts> tiles(on.context, count + 1);
  launch(on, count_kernel<Lines, Counts>, count, block_size, text, tiles.data(), lines);
  launch(on, sum_kernel<Counts>, sizeof(Counts) / sizeof(std::uint32_t), sum_block_size,
         tiles.data(), count);
  return tiles;
}

template <class Lines>
void parse_tiles(Cuda on, Span<const char> text, const typename Lines::Counts* tiles,
                 const Lines& lines) {
  using namespace line_tiles;
  launch(on, parse_kernel<Lines, typename Lines::Counts>, divide_up(text.size(), tile_bytes),
         block_size, text, tiles, lines);
}

}  // namespace trilume
