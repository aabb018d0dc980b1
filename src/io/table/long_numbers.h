#pragma once

// Numbers that have more digits than float64 holds, such as timestamps in nanoseconds.

#include "io/text/decimal.h"

namespace trilume {

/// float64 holds any number that is written in fewer characters than this.
constexpr int long_number_characters = 16;

namespace detail {

/// Reads the number that a field starts with, which may be quoted, and moves past it.
TRILUME_INLINE bool scan_field(const char*& at, char delimiter, Decimal& number) {
  const bool quoted = *at == '"';
  if (quoted) at = past_blanks(at + 1);
  return scan_decimal(at, number, quoted || delimiter != ',');
}

}  // namespace detail

/// Whether the float64 `value` of a field differs from it, when rounded to as many digits. It does
/// not for text that was printed from a float64.
TRILUME_NOINLINE bool loses_digits(const char* field, char delimiter, double value) {
  Decimal number;
  if (!detail::scan_field(field, delimiter, number) || number.exponent > 0 ||
      number.exponent < -detail::max_exact_power)
    return false;
  int digits = number.digits;
  for (const char* at = number.begin; at < number.end && (*at == '0' || !is_digit(*at)); ++at)
    digits -= *at == '0' ? 1 : 0;
  if (digits > Decimal::max_significand_digits) return true;
  // The product is exactly `high + low`, and is compared in units of the last digit.
  const double power = detail::power_of_ten(-number.exponent);
  const double high = std::fabs(value) * power;
  const double low = std::fma(std::fabs(value), power, -high);
  const auto whole = static_cast<std::uint64_t>(high);
  const auto ahead = static_cast<double>(static_cast<std::int64_t>(number.significand - whole));
  return std::fabs(ahead - (high - static_cast<double>(whole)) - low) > 0.5;
}

/// Copies a field's number to `size` characters, with a decimal point and no plus sign, and pads it
/// with NULs. The text is empty when the field is no number, or is too short or too long.
TRILUME_NOINLINE void copy_long_number(const char* field, char delimiter, char* text, int size) {
  Decimal number;
  int length = 0;
  if (detail::scan_field(field, delimiter, number) && field - number.begin < size &&
      field - number.begin >= long_number_characters) {
    if (number.negative) text[length++] = '-';
    for (const char* at = number.begin; at < field; ++at) text[length++] = *at == ',' ? '.' : *at;
  }
  while (length < size) text[length++] = '\0';
}

}  // namespace trilume
