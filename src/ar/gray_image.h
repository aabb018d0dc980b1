#pragma once

// Reading grey bytes between their pixels.

#include "trilume/core/vec.h"

#include "core/rounding.h"
#include "track/level.h"

namespace trilume::ar {

/// Bilinear. Beyond the edges, and for NaN, it gives the nearest edge's value.
TRILUME_INLINE float gray_between(const track::Level& level, float x, float y) {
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

}  // namespace trilume::ar
