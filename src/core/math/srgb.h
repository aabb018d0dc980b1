#pragma once

// The sRGB transfer functions (IEC 61966-2-1), between stored values and linear light.

#include <cmath>
#include <cstdint>

#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume {

/// Clamps to [0, 1], with NaN as 0.
TRILUME_INLINE float ramp(float value) { return value > 0 ? minimum(value, 1.0f) : 0; }

TRILUME_INLINE float srgb_to_linear(float value) {
  const float srgb = ramp(value);
  return srgb <= 0.04045f ? srgb / 12.92f : std::pow((srgb + 0.055f) / 1.055f, 2.4f);
}

TRILUME_INLINE Vec3f srgb_to_linear(Vec3f color) {
  return {srgb_to_linear(color.x), srgb_to_linear(color.y), srgb_to_linear(color.z)};
}

// These two work in float64, so that a colour that goes through both comes back as it was.

TRILUME_INLINE float encode_srgb(double linear) {
  const double x = linear > 0 ? minimum(linear, 1.0) : 0;
  return static_cast<float>(x <= 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055);
}

TRILUME_INLINE double decode_srgb(float value) {
  const double x = ramp(value);
  return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
}

TRILUME_INLINE std::uint8_t to_byte(float value) {
  return static_cast<std::uint8_t>(std::rint(255 * ramp(value)));
}

TRILUME_INLINE std::uint8_t to_srgb_byte(float linear) {
  return to_byte(linear <= 0.0031308f ? 12.92f * linear
                                      : 1.055f * std::pow(linear, 1 / 2.4f) - 0.055f);
}

}  // namespace trilume
