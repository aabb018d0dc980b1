#include <algorithm>
#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/cpu_features.h"
#include "core/cpu_threads.h"
#include "io/obj_line.h"

namespace trilume {
namespace {

constexpr Index tile_bytes = 1 << 16;
constexpr int block_bytes = 64;

/// A bit for each of a block's bytes that is `c`.
std::uint64_t find_in_block(const char* block, char c) {
  std::uint64_t found = 0;
#ifdef __SSE2__
  for (int i = 0; i < block_bytes; i += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + i));
    found |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(c))))
             << i;
  }
#else
  for (int i = 0; i < block_bytes; ++i) found |= std::uint64_t{block[i] == c} << i;
#endif
  return found;
}

template <class Visit>
void for_lines_of_tile(Span<const char> text, Index tile, const Visit& visit) {
  const Index end = std::min(text.size(), (tile + 1) * tile_bytes);
  for (Index offset = tile * tile_bytes; offset < end; offset += block_bytes) {
    const char* block = text.data() + offset;
    const std::uint64_t feeds = find_in_block(block, '\n');
    std::uint64_t starts = feeds << 1 | (find_in_block(block, '\r') << 1 & ~feeds);
    if (offset == 0 || breaks_line(block[-1], block[0])) starts |= 1;
    if (end - offset < block_bytes) starts &= (std::uint64_t{1} << (end - offset)) - 1;
    for (; starts != 0; starts &= starts - 1) visit(block + std::countr_zero(starts));
  }
}

template <class Work>
void for_tiles(Cpu on, Span<const char> text, const Work& work) {
  parallel_for(on.context, divide_up(text.size(), tile_bytes), 1, [&](Index begin, Index end) {
    with_best_instructions([&] {
      for (Index tile = begin; tile < end; ++tile) work(tile);
    });
  });
}

}  // namespace

Buffer<ObjCounts> count_obj_tiles(Cpu on, Span<const char> text) {
  Buffer<ObjCounts> buffer(on.context, divide_up(text.size(), tile_bytes) + 1);
  const Span<ObjCounts> tiles = buffer;
  for_tiles(on, text, [&](Index tile) {
    ObjCounts counts{};
    for_lines_of_tile(text, tile,
                      [&](const char* line) { count_obj_line(text.data(), line, counts); });
    tiles[tile + 1] = counts;
  });
  tiles[0] = {};
  for (Index tile = 1; tile < tiles.size(); ++tile) tiles[tile] = tiles[tile] + tiles[tile - 1];
  return buffer;
}

void parse_obj_tiles(Cpu on, Span<const char> text, Span<const ObjCounts> tiles,
                     const ObjOutput& output) {
  for_tiles(on, text, [&](Index tile) {
    const ObjOutput local = output;  // no store can alias a copy
    ObjCounts next = tiles[tile];
    for_lines_of_tile(text, tile, [&](const char* line) {
      ObjLineParser(text.data(), line, local, next).parse();
    });
  });
}

}  // namespace trilume
