#pragma once

#include <cstdint>

#include "trilume/track/flow.h"

#include "core/math/bits.h"

namespace trilume::track {

/// One level of an image pyramid, as 8-bit grey. A window that hangs over an edge reads past it,
/// into the neighbouring rows or the margins above and below, and gives those samples no weight.
struct Level {
  static constexpr int margin_rows = 48;

  const std::uint8_t* pixels;
  int width;
  int height;
  int pitch;

  TRILUME_INLINE const std::uint8_t* at(int x, int y) const { return pixels + y * pitch + x; }
};

/// A view of a pyramid, with the finest level first.
struct Levels {
  Level at[max_flow_levels];
  int count;
};

}  // namespace trilume::track
