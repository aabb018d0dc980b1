#pragma once

#include <type_traits>

#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume {

/// Converts a uint8, uint16 or float to float. The GPU's own conversion runs at an eighth of the
/// rate of this.
template <class T>
TRILUME_INLINE float float_from(T value) {
  if constexpr (std::is_same_v<T, float> || !compiled_for_gpu) {
    return value;
  } else {
    return bit_cast<float>(0x4B000000U | value) - 0x1p23f;
  }
}

/// Rounds to the nearest uint8 or uint16, saturating, with ties to even and 0 for NaN. A float
/// stays as it is.
template <class T>
TRILUME_INLINE T rounded_to(float value) {
  if constexpr (std::is_same_v<T, float>) {
    return value;
  } else {
    constexpr float most = sizeof(T) == 1 ? 255 : 65535;
    // Adding 2^23 leaves the whole number in the low bits.
    return static_cast<T>(bit_cast<std::uint32_t>(minimum(maximum(value, 0.0f), most) + 0x1p23f));
  }
}

/// Returns what a rounding to float32 has taken from `exact`.
TRILUME_INLINE Vec3d rounding_error(Vec3d exact, Vec3f rounded) {
#ifndef __CUDA_ARCH__
  // GCC 12's vectoriser takes a conversion to float and back for none, unless it loses sight of it.
  asm("" : "+m"(rounded));
#endif
  return exact - cast<double>(rounded);
}

}  // namespace trilume
