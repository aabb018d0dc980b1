#pragma once

#include "io/text/line_kernel.h"
#include "io/text/report.h"
#include "io/text/scalars.h"

namespace trilume {

enum class StlProblem : std::uint8_t {
  decimal_comma,
  /// A binary facet's last two bytes are not those of the first, so they may be colours.
  other_word,
  first_error,
  unknown_word = first_error,
  not_a_number,
  too_few_numbers,
  non_finite,
  not_three_vertices,
  outside_facet,
};

constexpr Index stl_header_bytes = 84;
constexpr Index stl_facet_bytes = 50;

/// Returns the two bytes that end a binary facet.
TRILUME_INLINE std::uint16_t facet_word(const char* facet) {
  std::uint16_t word = 0;
  memcpy(&word, facet + stl_facet_bytes - sizeof(word), sizeof(word));
  return word;
}

/// Decodes a window of binary facets, with one item for each vertex.
struct DecodeStlVertices {
  Reporter<StlProblem> report;
  Span<Vec3f> positions;
  std::uint16_t first_word;

  TRILUME_HD void operator()(Index i) const {
    const auto vertex = static_cast<std::uint32_t>(i);
    const char* facet = report.window + vertex / 3 * stl_facet_bytes;
    const char* at = facet + (1 + vertex % 3) * sizeof(Vec3f);
    Vec3f position;
    memcpy(&position, at, sizeof(position));
    positions[i] = position;
    if (!is_finite(position)) report(StlProblem::non_finite, at);
    if (facet_word(facet) != first_word) report(StlProblem::other_word, facet);
  }
};
TRILUME_KERNEL(DecodeStlVertices);

template <class Count>
struct BasicStlCounts {
  Count lines, vertices, facets, facet_ends, solids, solid_ends;

  template <class Other>
  TRILUME_INLINE BasicStlCounts operator+(const BasicStlCounts<Other>& b) const {
    return {lines + b.lines,           vertices + b.vertices, facets + b.facets,
            facet_ends + b.facet_ends, solids + b.solids,     solid_ends + b.solid_ends};
  }
};

struct StlSolid {
  /// The offset of the solid's name in the window.
  std::uint32_t name_offset;
  std::uint32_t first_triangle;
};

/// The line parser of text STL. A line may hold any number of statements.
struct StlLines {
  using Counts = BasicStlCounts<std::uint32_t>;
  Reporter<StlProblem> report;
  /// The counts of the windows before this one.
  BasicStlCounts<Index> earlier;
  /// The type and place of x; y and z follow it.
  Column positions;
  Span<StlSolid> solids;
  /// The flag of a `Float32Watch`, or null.
  std::uint32_t* watch = nullptr;

  TRILUME_INLINE void count(const char* line, Counts& counts) const { read<false>(line, counts); }
  TRILUME_INLINE void parse(const char* line, Counts& next) const { read<true>(line, next); }

 private:
  TRILUME_INLINE static bool take(const char*& at, const char* word) {
    const char* end = at;
    if (!skip_word(end, word) || !ends_word(*end)) return false;
    at = past_blanks(end);
    return true;
  }

  /// Takes a keyword that may be one word or two, such as "endloop" or "end loop".
  TRILUME_INLINE static bool take(const char*& at, const char* prefix, const char* word) {
    const char* end = at;
    if (!skip_word(end, prefix)) return false;
    end = past_blanks(end);
    if (!take(end, word)) return false;
    at = end;
    return true;
  }

  /// Anything, NaN too, may stand in a normal, which is not used.
  TRILUME_INLINE static void skip_values(const char*& at) {
    for (int k = 0; k < 3 && !is_line_end(*at) && to_lower(*at) != 'o' && to_lower(*at) != 'v';
         ++k) {
      at = past_blanks(past_word(at));
    }
  }

  template <bool Parses>
  TRILUME_INLINE void read(const char* text, Counts& next) const {
    const std::uint32_t line = next.lines++;
    const auto check = [&](bool holds, StlProblem problem, const char* at) {
      if (Parses && !holds) report(problem, at, line);
    };
    for (const char* at = past_indent(text); !is_line_end(*at);) {
      const char* word = at;
      const BasicStlCounts<Index> before = earlier + next;
      const bool in_facet = before.facets > before.facet_ends;
      if (take(at, "vertex")) {
        check(in_facet, StlProblem::outside_facet, word);
        check(!in_facet || before.vertices < 3 * before.facets, StlProblem::not_three_vertices,
              word);
        if (Parses) read_vertex(at, next.vertices, line);
        skip_values(at);
        ++next.vertices;
      } else if (take(at, "facet")) {
        check(!in_facet, StlProblem::outside_facet, word);
        ++next.facets;
      } else if (take(at, "end", "facet")) {
        check(in_facet, StlProblem::outside_facet, word);
        check(before.vertices == 3 * before.facets, StlProblem::not_three_vertices, word);
        ++next.facet_ends;
      } else if (take(at, "end", "loop")) {
        check(before.vertices == 3 * before.facets, StlProblem::not_three_vertices, word);
      } else if (take(at, "normal") || take(at, "color")) {
        skip_values(at);
      } else if (take(at, "solid")) {
        if (Parses) {
          solids[next.solids] = {static_cast<std::uint32_t>(at - report.window),
                                 static_cast<std::uint32_t>(before.facets)};
        }
        ++next.solids;
        skip_name(at);
      } else if (take(at, "end", "solid")) {
        ++next.solid_ends;
        skip_name(at);
      } else if (!take(at, "outer", "loop")) {
        const bool is_comment = *at == '#' || *at == ';';
        check(is_comment, StlProblem::unknown_word, word);
        return;
      }
    }
  }

  /// Skips a solid's name, to the line's end, or to its first facet when the whole solid is on one
  /// line.
  TRILUME_INLINE static void skip_name(const char*& at) {
    for (; !is_line_end(*at); at = past_blanks(past_word(at))) {
      const char* ahead = at;
      if (take(ahead, "facet", "normal")) return;
    }
  }

  TRILUME_INLINE void read_vertex(const char* at, std::uint32_t vertex, std::uint32_t line) const {
    Column column = positions;
    for (int axis = 0; axis < 3;
         ++axis, at = past_blanks(at), column.first += size_of(column.type)) {
      const char* start = at;
      double value = 0;
      char separator = 0;
      if (!read_number(at, column.type, true, value, separator, watch) || !ends_word(*at)) {
        report(is_line_end(*start) ? StlProblem::too_few_numbers : StlProblem::not_a_number, start,
               line);
        return;
      }
      if (!fits_float(value)) report(StlProblem::non_finite, start, line);
      if (separator == ',') report(StlProblem::decimal_comma, start, line);
      column.store(vertex, value);
    }
  }
};
TRILUME_LINE_KERNEL(StlLines);

}  // namespace trilume
