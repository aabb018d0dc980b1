#pragma once

#include "trilume/image/geometry.h"

#include "image/pixels.h"

namespace trilume {

/// The weight of pixel `tap`, among the `Taps` pixels around a point that lies `fraction` beyond
/// the pixel before it. Two taps are linear. Four are Keys's kernel with a = -1/2 ("Cubic
/// Convolution Interpolation for Digital Image Processing", 1981).
template <int Taps>
TRILUME_INLINE float interpolation_weight(int tap, float fraction) {
  if constexpr (Taps == 2) return tap == 0 ? 1 - fraction : fraction;
  const float near = tap == 0 || tap == 1 ? fraction : 1 - fraction;
  if (tap == 1 || tap == 2) return std::fma(std::fma(1.5f, near, -2.5f), near * near, 1.0f);
  return -0.5f * near * (1 - near) * (1 - near);
}

}  // namespace trilume
