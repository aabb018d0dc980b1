#pragma once

// The case table of marching cubes: how the surface cuts a cube, for each choice of the corners
// that are inside. Corner c lies at (c & 1, c >> 1 & 1, c >> 2). Edge e runs along axis e / 4, and
// the two bits of e % 4 say where it lies on the next two axes.

#include <array>
#include <cstdint>

#include "core/math/bits.h"

namespace trilume {

struct CubeCase {
  static constexpr std::uint8_t uncut = 0xFF;

  /// For each edge, this is the next edge round its polygon, counter-clockwise as seen from outside
  /// the solid, or `uncut`.
  std::uint8_t next_edges[12];
  std::uint8_t triangle_count;
  std::uint8_t triangle_edges[5][3];
};

/// Returns the corner at an edge's lower end.
TRILUME_INLINE int start_of_edge(int edge) {
  const int axis = edge / 4;
  return (edge & 1) << (axis + 1) % 3 | (edge >> 1 & 1) << (axis + 2) % 3;
}

/// Bit c of the index says whether corner c is inside. Two cubes that share a face cut it alike.
const std::array<CubeCase, 256>& cube_cases();

}  // namespace trilume
