#pragma once

// Bilinear sampling of grey bytes.

#include "trilume/core/vec.h"

#include "core/math/rounding.h"
#include "track/level.h"

namespace trilume::vision {

/// Beyond the edges, and for NaN, it returns the nearest edge's value.
TRILUME_INLINE float sample_bilinear(const track::Level& level, float x, float y) {
  x = x > 0 ? minimum(x, static_cast<float>(level.width - 1)) : 0;
  y = y > 0 ? minimum(y, static_cast<float>(level.height - 1)) : 0;
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  // The level's margin lets it read one past the last row and column.
  const std::uint8_t* at = level.at(column, row);
  const auto along = [&](const std::uint8_t* pair) {
    const float left = float_from(pair[0]);
    return std::fma(float_from(pair[1]) - left, x - static_cast<float>(column), left);
  };
  const float upper = along(at);
  return std::fma(along(at + level.pitch) - upper, y - static_cast<float>(row), upper);
}

/// Samples a square of points one pixel apart, from `first` on. They may lie up to 16 pixels beyond
/// an edge, where they take whatever the level's margin holds, and not the edge's value.
template <int Side>
TRILUME_INLINE void sample_square(const track::Level& level, Vec2f first,
                                  float (&values)[Side][Side]) {
  const Vec2f whole{std::floor(first.x), std::floor(first.y)};
  const std::uint8_t* at = level.at(static_cast<int>(whole.x), static_cast<int>(whole.y));
  float above[Side];
  for (int y = -1; y < Side; ++y, at += level.pitch) {
    TRILUME_UNROLL
    for (int x = 0; x < Side; ++x) {
      const float left = float_from(at[x]);
      const float below = std::fma(float_from(at[x + 1]) - left, first.x - whole.x, left);
      if (y >= 0) values[y][x] = std::fma(below - above[x], first.y - whole.y, above[x]);
      above[x] = below;
    }
  }
}

}  // namespace trilume::vision
