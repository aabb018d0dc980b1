#pragma once

// A text format's line parser is written once, in a `*_kernels.h` header. Each window (see
// "io/text/text_windows.h") is counted by tile, and a prefix sum of the counts lets the tiles be
// parsed straight into place.
//
//     struct MyLines {
//       using Counts = ...;  // only `uint32_t` fields, with `operator+`
//       /// Adds what a line holds.
//       TRILUME_HD void count(const char* line, Counts& counts) const;
//       /// `next` is the sum over the window's earlier lines. Moves it past this line's results;
//       /// after an error it may fall short, which can mislead only later lines.
//       TRILUME_HD void parse(const char* line, Counts& next) const;
//     };
//     TRILUME_LINE_KERNEL(MyLines);
//
// `CountedLines` in "io/text/line_schedule.h" runs it.

#include <cstdint>

#include "trilume/core/buffer.h"

#include "core/parallel/kernel.h"
#include "io/text/characters.h"

namespace trilume {

/// Counts what the lines or records of a table hold. A blank line is not a row.
template <class Count>
struct BasicRowCounts {
  Count lines, rows, triangles, polygons;

  template <class Other>
  TRILUME_INLINE BasicRowCounts operator+(const BasicRowCounts<Other>& b) const {
    return {lines + b.lines, rows + b.rows, triangles + b.triangles, polygons + b.polygons};
  }

  TRILUME_INLINE void add_face(std::uint32_t corners) {
    triangles += corners > 2 ? corners - 2 : 0;
    polygons += corners > 3 ? 1 : 0;
  }
};
using RowCounts = BasicRowCounts<std::uint32_t>;
using RowTotals = BasicRowCounts<Index>;

/// Returns, for each tile, the counts of the lines that start before it (an exclusive prefix sum),
/// followed by those of the whole window.
template <class Lines>
Buffer<typename Lines::Counts> count_tiles(Cuda on, Span<const char> text, const Lines& lines);

template <class Lines>
void parse_tiles(Cuda on, Span<const char> text, const typename Lines::Counts* tiles,
                 const Lines& lines);

}  // namespace trilume

#ifdef __CUDACC__
#include "io/text/line_schedule.cuh"
#define TRILUME_LINE_KERNEL(...)                                                                \
  template Buffer<__VA_ARGS__::Counts> count_tiles(Cuda, Span<const char>, const __VA_ARGS__&); \
  template void parse_tiles(Cuda, Span<const char>, const __VA_ARGS__::Counts*, const __VA_ARGS__&)
#else
#define TRILUME_LINE_KERNEL(...) static_assert(std::is_trivially_copyable_v<__VA_ARGS__>)
#endif
