#pragma once

// The weights with which images are resampled, and the schedules for halving them.

#include "trilume/image/geometry.h"

#include "core/backend.h"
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

/// A tap of the binomial filter (1, 4, 6, 4, 1) / 16.
TRILUME_HD constexpr float halving_weight(int tap) {
  return tap == 2 ? 0.375f : tap % 2 == 1 ? 0.25f : 0.0625f;
}

/// Divides a sum by 256, and rounds to the nearest byte with ties to even.
template <class Word>
TRILUME_INLINE Word byte_from_sum(Word sum) {
  return static_cast<Word>(sum + 127 + (sum >> 8 & 1)) >> 8;
}

TRILUME_NOINLINE int reflected_far(int i, int size) {
  return border_index(i, size, Border::reflect);
}

TRILUME_INLINE int reflected(int i, int size) {
  const int once = minimum(maximum(i, -i), 2 * size - 2 - maximum(i, -i));
  return once >= 0 ? once : reflected_far(i, size);
}

/// Halves one channel of bytes, in integer arithmetic. A tracker does this for every frame, so it
/// allocates nothing.
void halve_bytes(Cpu on, const ImageView& in, const MutableImageView& out);
void halve_bytes(Cuda on, const ImageView& in, const MutableImageView& out);

void halve_any(Cuda on, const ImageView& in, const MutableImageView& out);

}  // namespace trilume
