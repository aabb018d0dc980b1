#pragma once

#include <cstdint>

#include "core/math/bits.h"

namespace trilume::track {

constexpr int max_levels = 12;

/// Grey bytes. Windows that hang over an edge read on, into the neighbouring rows and into a margin
/// above and below, and give what they find there no weight.
struct Level {
  static constexpr int margin_rows = 48;

  const std::uint8_t* pixels;
  int width;
  int height;
  int pitch;

  TRILUME_INLINE const std::uint8_t* at(int x, int y) const { return pixels + y * pitch + x; }
};

struct Levels {
  Level at[max_levels];
  int count;
};

}  // namespace trilume::track
