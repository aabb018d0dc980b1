#pragma once

// Elementary functions in float32, from operations that both devices round alike. The error of each
// is below 3e-7: absolute for results up to 1, and relative above that. For `portable_exp` and
// `portable_log` it is relative everywhere.

#include <cmath>
#include <cstdint>

#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume {

/// Evaluates c0 + c1 x + c2 x^2 + ... by Horner's rule.
template <class... Rest>
TRILUME_INLINE float polynomial([[maybe_unused]] float x, float c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return c0;
  } else {
    return std::fma(polynomial(x, rest...), x, c0);
  }
}

/// The natural logarithm of a positive, normal number.
TRILUME_INLINE float portable_log(float x) {
  // x = m 2^e with m near 1, and log m = 2 atanh((m - 1) / (m + 1)).
  constexpr std::int32_t root_of_half = 0x3F3504F3;
  const auto bits = bit_cast<std::int32_t>(x);
  const std::int32_t e = (bits - root_of_half) >> 23;
  const auto m = bit_cast<float>(bits - e * (1 << 23));
  const float z = (m - 1) / (m + 1);
  const float series = polynomial(z * z, 2.0f, 2.0f / 3, 2.0f / 5, 2.0f / 7, 2.0f / 9);
  return std::fma(static_cast<float>(e), 0.69314718f, z * series);
}

/// The natural logarithm in float64, to that type's precision.
TRILUME_INLINE double portable_log(double x) {
  constexpr std::int64_t root_of_half = 0x3FE6A09E667F3BCD;
  const auto bits = bit_cast<std::int64_t>(x);
  const std::int64_t e = (bits - root_of_half) >> 52;
  const auto m = bit_cast<double>(bits - e * (std::int64_t{1} << 52));
  const double z = (m - 1) / (m + 1);
  double series = 0;
  TRILUME_UNROLL
  for (int power = 21; power > 0; power -= 2) series = series * (z * z) + 1.0 / power;
  return 2 * z * series + static_cast<double>(e) * 0.6931471805599453;
}

/// The exponential of an x up to 88. It is zero below -87.
TRILUME_INLINE float portable_exp(float x) {
  if (!(x >= -87)) return 0;
  const float e = std::rint(x * 1.44269504f);
  // Cody-Waite range reduction: log 2 is split in two parts, the first with few enough bits for an
  // exact product.
  const float r = std::fma(e, 2.12194440e-4f, std::fma(e, -0.693359375f, x));
  const float series =
      polynomial(r, 1.0f, 1.0f, 0.5f, 1.0f / 6, 1.0f / 24, 1.0f / 120, 1.0f / 720, 1.0f / 5040);
  return series * bit_cast<float>((static_cast<std::int32_t>(e) + 127) << 23);
}

/// Returns the cosine and sine of the angle 2 pi `turns`.
TRILUME_INLINE Vec2f portable_circle(float turns) {
  const float quarters = 4 * (turns - std::rint(turns));
  const float nearest = std::rint(quarters);
  const float x = (quarters - nearest) * 1.57079633f;
  const float cosine = polynomial(x * x, 1.0f, -0.5f, 1.0f / 24, -1.0f / 720, 1.0f / 40320);
  const float sine =
      x * polynomial(x * x, 1.0f, -1.0f / 6, 1.0f / 120, -1.0f / 5040, 1.0f / 362880);
  const int quadrant = static_cast<int>(nearest);
  const Vec2f turned = (quadrant & 1) != 0 ? Vec2f{-sine, cosine} : Vec2f{cosine, sine};
  return (quadrant & 2) != 0 ? Vec2f{-turned.x, -turned.y} : turned;
}

/// The arccosine of an x from 0 to 1 (Abramowitz and Stegun 1964, "Handbook of Mathematical
/// Functions", 4.4.46).
TRILUME_INLINE float portable_acos(float x) {
  return std::sqrt(1 - x) * polynomial(x, 1.5707963050f, -0.2145988016f, 0.0889789874f,
                                       -0.0501743046f, 0.0308918810f, -0.0170881256f, 0.0066700901f,
                                       -0.0012624911f);
}

/// Returns atan2(y, x) for a y that is not negative, to the precision of `Result`.
template <class Result, class Real>
TRILUME_INLINE Result portable_atan2(Real y, Real x) {
  const Real radius = std::sqrt(y * y + x * x);
  if (radius == 0) return 0;
  // Halving the acute angle twice leaves a tangent of at most 0.42, where the arctangent's series
  // converges quickly.
  const auto half = static_cast<Result>(y / (radius + std::fabs(x)));
  const Result t = half / (1 + std::sqrt(1 + half * half));
  constexpr int last_power = sizeof(Result) == sizeof(float) ? 17 : 39;
  Result series = 0;
  TRILUME_UNROLL
  for (int power = last_power; power > 0; power -= 2)
    series = 1 / static_cast<Result>(power) - t * t * series;
  const Result acute = 4 * t * series;
  return x < 0 ? static_cast<Result>(3.141592653589793) - acute : acute;
}

/// The tangent of an x within 1.4 of zero, in float64, by Lambert's continued fraction.
TRILUME_INLINE double portable_tan(double x) {
  double denominator = 23;
  for (int odd = 21; odd > 0; odd -= 2) denominator = odd - x * x / denominator;
  return x / denominator;
}

}  // namespace trilume
