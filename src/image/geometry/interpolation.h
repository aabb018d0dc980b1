#pragma once

#include "trilume/image/geometry.h"

#include "image/pixels.h"

namespace trilume {

/// Of pixel `tap` among the `Taps` round a point that lies `past` beyond the one before it.
template <int Taps>
TRILUME_INLINE float interpolation_weight(int tap, float past) {
  if constexpr (Taps == 2) return tap == 0 ? 1 - past : past;
  const float near = tap == 0 || tap == 1 ? past : 1 - past;
  if (tap == 1 || tap == 2) return std::fma(std::fma(1.5f, near, -2.5f), near * near, 1.0f);
  return -0.5f * near * (1 - near) * (1 - near);
}

}  // namespace trilume
