#pragma once

// Converts decimal text to float32 or float64, correctly rounded, on both devices.
//
// A float64 product of the digits and a power of ten is off by a few units in the last place
// (ulps). That decides a float32 unless it falls that close to halfway between two of them, as one
// number in 30 million does. Those are compared, digit by digit, with the exact halfway point. The
// exact float64 case is the fast path of Clinger (1990), "How to Read Floating Point Numbers
// Accurately".

#include <cfloat>
#include <cstdint>
#include <type_traits>

#include "trilume/core/vec.h"

#include "io/text/characters.h"

namespace trilume {

struct Decimal {
  /// The text of the digits, with any decimal point or comma among them.
  const char* begin;
  const char* end;
  /// The digits as an integer. It is meaningless when there are more than `max_significand_digits`.
  std::uint64_t significand;
  int digits;
  /// The value is the significand times 10 to this power.
  int exponent;
  bool negative;
  /// The decimal mark, '.' or ',', or 0 when there is none.
  char separator;

  static constexpr int max_significand_digits = 19;
};

/// Reads a number such as `-12`, `.5`, `5.`, `+1E-003` or `0,25`, and moves past it. The text must
/// go on for eight bytes past the number, and be shorter than 2^28.
TRILUME_INLINE bool scan_decimal(const char*& text, Decimal& number, bool decimal_comma = true) {
  const char* at = text;
  number.negative = *at == '-';
  at += number.negative || *at == '+' ? 1 : 0;
  number.begin = at;
  std::uint64_t significand = 0;
  for (; is_digit(*at); ++at)
    significand = significand * 10 + static_cast<unsigned char>(*at - '0');
  number.digits = static_cast<int>(at - number.begin);
  number.exponent = 0;
  number.separator = 0;
  if (*at == '.' || (decimal_comma && *at == ',' && number.digits > 0 && is_digit(at[1]))) {
    number.separator = *at++;
    const char* fraction = at;
    take_digits(at, significand);
    number.exponent = static_cast<int>(fraction - at);
    number.digits -= number.exponent;
  }
  number.significand = significand;
  number.end = at;
  if (number.digits == 0) return false;
  if (*at == 'e' || *at == 'E') {
    const bool down = *++at == '-';
    if (down || *at == '+') ++at;
    if (!is_digit(*at)) return false;
    int power = 0;
    for (; is_digit(*at); ++at) power = minimum(power, 100'000'000) * 10 + (*at - '0');
    number.exponent += down ? -power : power;
  }
  text = at;
  return true;
}

namespace detail {

/// The largest power of ten that float64 holds exactly.
constexpr int max_exact_power = 22;

TRILUME_INLINE double power_of_ten(int exponent) {
  static constexpr double powers[2 * max_exact_power + 1] = {
      1e-22, 1e-21, 1e-20, 1e-19, 1e-18, 1e-17, 1e-16, 1e-15, 1e-14, 1e-13, 1e-12, 1e-11,
      1e-10, 1e-9,  1e-8,  1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1,  1e0,   1e1,
      1e2,   1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9,   1e10,  1e11,  1e12,  1e13,
      1e14,  1e15,  1e16,  1e17,  1e18,  1e19,  1e20,  1e21,  1e22};
  return powers[exponent + max_exact_power];
}

/// A number's digits from the first that is not zero. The value is 0.digits times 10^`magnitude`.
struct SignificantDigits {
  const char* at;
  const char* end;
  int magnitude;

  /// Returns the next digit, or zero after the last.
  TRILUME_HD int take() {
    if (at < end && !is_digit(*at)) ++at;
    return at < end ? *at++ - '0' : 0;
  }
};

/// The decimal digits of `odd * 2^power`, in base 10^9.
class BinaryFraction {
 public:
  TRILUME_HD BinaryFraction(std::uint64_t odd, int power) : exponent_(minimum(power, 0)) {
    carry_out(odd);
    // 2^-k is 5^k times 10^-k.
    for (int left = power < 0 ? -power : power; left > 0;) {
      std::uint64_t factor = 1;
      for (int k = 0; k < 13 && left > 0; ++k, --left) factor *= power < 0 ? 5 : 2;
      std::uint64_t carry = 0;
      for (int i = 0; i < size_; ++i) {
        carry += limbs_[i] * factor;
        limbs_[i] = static_cast<std::uint32_t>(carry % base);
        carry /= base;
      }
      carry_out(carry);
    }
  }

  /// Returns a value that is positive, zero or negative as `number` is above, at or below this one.
  TRILUME_HD int compare(SignificantDigits number) const {
    std::uint32_t place = 1;
    int magnitude = exponent_ + 9 * (size_ - 1) + 1;
    for (; place * 10 <= limbs_[size_ - 1]; place *= 10) ++magnitude;
    if (number.magnitude != magnitude) return number.magnitude - magnitude;
    for (int i = size_ - 1; i >= 0; --i, place = base / 10) {
      for (; place > 0; place /= 10) {
        const int difference = number.take() - static_cast<int>(limbs_[i] / place % 10);
        if (difference != 0) return difference;
      }
    }
    while (number.at < number.end) {
      if (number.take() != 0) return 1;
    }
    return 0;
  }

 private:
  static constexpr std::uint32_t base = 1'000'000'000;

  TRILUME_HD void carry_out(std::uint64_t carry) {
    for (; carry > 0; carry /= base) limbs_[size_++] = static_cast<std::uint32_t>(carry % base);
  }

  /// Halfway points of float64 have up to 768 digits.
  std::uint32_t limbs_[86];
  int size_ = 0;
  int exponent_;
};

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

/// Whether `number` rounds to something above the finite `Real` with these bits.
template <class Real>
TRILUME_HD bool rounds_above(const SignificantDigits& number, BitsOf<Real> bits) {
  constexpr int fraction_bits = sizeof(Real) == 4 ? 23 : 52;
  constexpr int bias = sizeof(Real) == 4 ? 127 : 1023;
  const int field = maximum(static_cast<int>(bits >> fraction_bits), 1);
  const std::uint64_t significand = bits - (static_cast<std::uint64_t>(field - 1) << fraction_bits);
  const int order =
      BinaryFraction(2 * significand + 1, field - bias - fraction_bits - 1).compare(number);
  return order > 0 || (order == 0 && bits % 2 == 1);
}

/// Whether a float64 that is within `error` ulps of a number rounds to the same float32 as the
/// number does.
TRILUME_INLINE bool decides_float(double estimate, std::uint32_t error) {
  constexpr std::uint32_t halfway = 1U << 28;
  const auto dropped =
      static_cast<std::uint32_t>(bit_cast<std::uint64_t>(estimate)) % (2 * halfway);
  return dropped + error - halfway > 2 * error;
}

template <class Real>
TRILUME_NOINLINE Real round_any_decimal(const char* begin, const char* end, int magnitude) {
  SignificantDigits number{begin, end, magnitude};
  for (; number.at < end && (*number.at == '0' || !is_digit(*number.at)); ++number.at) {
    if (*number.at == '0') --number.magnitude;
  }
  if (number.at == end || number.magnitude < -330) return 0;
  if (number.magnitude > 310) return INFINITY;

  SignificantDigits leading = number;
  std::uint64_t significand = 0;
  for (int k = 0; k < Decimal::max_significand_digits; ++k)
    significand = significand * 10 + leading.take();
  auto estimate = static_cast<double>(significand);
  for (int left = number.magnitude - Decimal::max_significand_digits; left != 0;) {
    const int step = maximum(-max_exact_power, minimum(left, max_exact_power));
    estimate *= power_of_ten(step);
    left -= step;
  }
  if constexpr (std::is_same_v<Real, float>) {
    if (estimate > 2 * FLT_MIN && estimate < FLT_MAX && decides_float(estimate, 32)) {
      return static_cast<float>(estimate);
    }
    estimate = minimum(estimate, double{FLT_MAX});
  }
  const auto infinity = bit_cast<BitsOf<Real>>(Real{INFINITY});
  auto bits = bit_cast<BitsOf<Real>>(static_cast<Real>(estimate));
  while (bits < infinity && rounds_above<Real>(number, bits)) ++bits;
  while (bits > 0 && !rounds_above<Real>(number, bits - 1)) --bits;
  return bit_cast<Real>(bits);
}

}  // namespace detail

/// Returns the nearest `Real`, with ties to even, as `strtof` and `strtod` give it.
template <class Real>
TRILUME_INLINE Real round_decimal(const Decimal& number) {
  const auto with_sign = [&](Real size) {
    const auto sign = detail::BitsOf<Real>{number.negative} << (8 * sizeof(Real) - 1);
    return bit_cast<Real>(bit_cast<detail::BitsOf<Real>>(size) | sign);
  };
  if (number.digits <= Decimal::max_significand_digits && number.exponent <= 0 &&
      number.exponent >= -detail::max_exact_power) {
    const auto significand = static_cast<double>(number.significand);
    const bool exact = number.significand < std::uint64_t{1} << 53;
    if constexpr (std::is_same_v<Real, float>) {
      const double estimate = significand * detail::power_of_ten(number.exponent);
      if (detail::decides_float(estimate, 8) || (exact && number.exponent == 0)) {
        return with_sign(static_cast<float>(estimate));
      }
    } else if (exact) {
      return with_sign(significand / detail::power_of_ten(-number.exponent));
    }
  }
  return with_sign(
      detail::round_any_decimal<Real>(number.begin, number.end, number.digits + number.exponent));
}

/// Reads NaN or infinity as any C runtime writes it, such as `-nan(ind)`, `Inf` or `1.#QNAN0`, and
/// moves past it.
TRILUME_INLINE bool scan_non_finite(const char*& text, float& value) {
  const char* at = text;
  const bool negative = *at == '-';
  if (negative || *at == '+') ++at;
  bool infinite = false;
  if (skip_word(at, "1.#") || skip_word(at, "1,#")) {
    // Printing with few decimals cuts these words short, and "rounds" them: 1.#IO, 1.#J, 1.#R.
    const char first = to_lower(*at);
    if (first != 'i' && first != 'j' && first != 'q' && first != 'r' && first != 's') return false;
    infinite = skip_word(at, "inf");
    while (is_digit(*at) || (to_lower(*at) >= 'a' && to_lower(*at) <= 'z') || *at == '+') ++at;
  } else if (skip_word(at, "infinity") || skip_word(at, "inf")) {
    infinite = true;
  } else if (skip_word(at, "nanq") || skip_word(at, "nans") || skip_word(at, "nan") ||
             skip_word(at, "qnan") || skip_word(at, "snan")) {
    if (*at == '(') {
      while (*at != ')' && !is_blank(*at) && !is_line_end(*at) && *at != '#' && *at != '\\') ++at;
      if (*at++ != ')') return false;
    }
  } else {
    return false;
  }
  value = !infinite ? bit_cast<float>(0x7FC00000U) : negative ? -INFINITY : INFINITY;
  text = at;
  return true;
}

}  // namespace trilume
