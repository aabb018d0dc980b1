#pragma once

#include "core/parallel/kernel.h"

namespace trilume {

/// A 64-bit integer of either kind.
struct WideInteger {
  bool is_negative;
  std::uint64_t magnitude;

  TRILUME_INLINE static WideInteger of(std::uint64_t bits, bool is_signed) {
    const bool is_negative = is_signed && bits >> 63 != 0;
    return {is_negative, is_negative ? 0 - bits : bits};
  }
  /// Whether float64 may round it.
  TRILUME_INLINE bool is_long() const { return magnitude > std::uint64_t{1} << 53; }
};

struct CountLongIntegers {
  Span<const std::uint64_t> bits;
  bool is_signed;

  TRILUME_HD Index operator()(Index i) const {
    return WideInteger::of(bits[i], is_signed).is_long() ? 1 : 0;
  }
};
TRILUME_REDUCTION(CountLongIntegers);

/// Replaces each integer by the nearest float64, and writes its digits if there are `texts`.
struct ConvertWideIntegers {
  Span<std::uint64_t> bits;
  bool is_signed;
  Span<char> texts;
  int text_size;

  TRILUME_HD void operator()(Index i) const {
    const auto [is_negative, magnitude] = WideInteger::of(bits[i], is_signed);
    const auto rounded = static_cast<double>(magnitude);
    bits[i] = bit_cast<std::uint64_t>(is_negative ? -rounded : rounded);
    if (texts.empty()) return;
    char* text = &texts[i * text_size];
    int length = is_negative ? 2 : 1;
    for (std::uint64_t rest = magnitude; rest >= 10; rest /= 10) ++length;
    for (int k = length; k < text_size; ++k) text[k] = '\0';
    for (std::uint64_t rest = magnitude; length > 0; rest /= 10)
      text[--length] = static_cast<char>('0' + rest % 10);
    if (is_negative) text[0] = '-';
  }
};
TRILUME_KERNEL(ConvertWideIntegers);

}  // namespace trilume
