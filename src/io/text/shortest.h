#pragma once

// Tells whether float32 gives a decimal number back, without printing it.

#include "io/text/decimal.h"

namespace trilume {
namespace detail {

/// For a significand below this, float32's step is less than a unit of the last digit.
constexpr std::uint64_t surely_short = 1 << 23;

TRILUME_NOINLINE bool has_shortest_digits(std::uint64_t significand, int decimals, float size) {
  for (; significand >= surely_short && significand % 10 == 0; significand /= 10) --decimals;
  if (significand < surely_short) return true;
  if (significand >= 1'000'000'000) return false;

  // The rest is in units of the last digit, and is exact for up to 12 decimals.
  const double margin = decimals <= 12 ? 0 : 1e-6;
  const double power = power_of_ten(decimals / 2) * power_of_ten((decimals + 1) / 2);
  const double error = size * power - static_cast<double>(significand);
  const bool wins_tie = margin == 0 && std::fabs(error) == 0.5 && significand % 2 == 0;
  if (std::fabs(error) >= 0.5 - margin && !wins_tie) return false;
  // Neither of the two nearest numbers that have one digit less may round to the same float32.
  const auto bits = bit_cast<std::uint32_t>(size);
  const double past_shorter = static_cast<double>(significand % 10) + error;
  return past_shorter - margin > (size - bit_cast<float>(bits - 1)) * power / 2 &&
         10 - past_shorter - margin > (bit_cast<float>(bits + 1) - size) * power / 2;
}

}  // namespace detail

/// Whether the shortest text of `nearest`, the float32 that a number rounds to, has the number's
/// very digits. It says no from 2^14 on, where float32 is coarse, and below 1e-25, where rounding
/// by way of float64 can give another float32. It errs toward no in a few other rare cases.
TRILUME_INLINE bool is_shortest_float32(const Decimal& number, float nearest) {
  if (number.digits > Decimal::max_significand_digits) return false;
  const float size = std::fabs(nearest);
  if (size < 1e-25F || size >= 0x1p14F) return number.significand == 0;
  return number.significand < detail::surely_short ||
         detail::has_shortest_digits(number.significand, -number.exponent, size);
}

}  // namespace trilume
