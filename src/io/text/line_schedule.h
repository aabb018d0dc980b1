#pragma once

// Runs the line parsers of "io/text/line_kernel.h" on a context's device.

#include <algorithm>
#include <bit>

#include "core/cpu/features.h"
#include "core/cpu/threads.h"
#include "core/parallel/primitives.h"
#include "io/text/line_kernel.h"

namespace trilume {
namespace detail {

constexpr Index cpu_tile_bytes = 1 << 16;
constexpr int block_bytes = 64;

/// Returns a mask with a bit set for each of a block's bytes that equals `c`.
inline std::uint64_t find_in_block(const char* block, char c) {
  std::uint64_t found = 0;
#if TRILUME_HAS_SSE2
  for (int i = 0; i < block_bytes; i += 16) found |= std::uint64_t{find_in_16(block + i, c)} << i;
#else
  for (int i = 0; i < block_bytes; ++i) found |= std::uint64_t{block[i] == c} << i;
#endif
  return found;
}

template <class Visit>
void for_lines_of_tile(Span<const char> text, Index tile, const Visit& visit) {
  const Index end = std::min(text.size(), (tile + 1) * cpu_tile_bytes);
  for (Index offset = tile * cpu_tile_bytes; offset < end; offset += block_bytes) {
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
  parallel_for(on.context, divide_up(text.size(), cpu_tile_bytes), 1, [&](Index begin, Index end) {
    with_best_instructions([&] {
      for (Index tile = begin; tile < end; ++tile) work(tile);
    });
  });
}

}  // namespace detail

template <class Lines>
Buffer<typename Lines::Counts> count_tiles(Cpu on, Span<const char> text, const Lines& lines) {
  using Counts = typename Lines::Counts;
  Buffer<Counts> buffer(on.context, divide_up(text.size(), detail::cpu_tile_bytes) + 1);
  const Span<Counts> tiles = buffer;
  detail::for_tiles(on, text, [&](Index tile) {
    Counts counts{};
    detail::for_lines_of_tile(text, tile, [&](const char* line) { lines.count(line, counts); });
    tiles[tile + 1] = counts;
  });
  tiles[0] = {};
  for (Index tile = 1; tile < tiles.size(); ++tile) tiles[tile] = tiles[tile] + tiles[tile - 1];
  return buffer;
}

template <class Lines>
void parse_tiles(Cpu on, Span<const char> text, const typename Lines::Counts* tiles,
                 const Lines& lines) {
  detail::for_tiles(on, text, [&](Index tile) {
    const Lines local = lines;  // no store can alias a copy
    typename Lines::Counts next = tiles[tile];
    detail::for_lines_of_tile(text, tile, [&](const char* line) { local.parse(line, next); });
  });
}

/// A window whose lines have been counted, so that their results have places.
template <class Lines>
class CountedLines {
 public:
  using Counts = typename Lines::Counts;

  CountedLines(Context& context, Span<const char> text, const Lines& lines)
      : context_(&context),
        text_(text),
        tiles_(dispatch(context, [&](auto on) { return count_tiles(on, text, lines); })),
        total_(read_element(context, tiles_, tiles_.size() - 1)) {}

  const Counts& total() const { return total_; }

  /// Parses the window. `lines` must count no more than the parser that counted it, and its results
  /// are in place only if it counts the same. On a GPU this only queues the work.
  template <class Parser = Lines>
  void parse(const Parser& lines) const {
    dispatch(*context_, [&](auto on) { parse_tiles(on, text_, tiles_.data(), lines); });
  }

 private:
  Context* context_;
  Span<const char> text_;
  Buffer<Counts> tiles_;
  Counts total_;
};

}  // namespace trilume
