#pragma once

// Random numbers that depend only on a seed and an item's number, with the same bits on both
// devices.

#include <cmath>
#include <cstdint>

#include "trilume/core/vec.h"

#include "core/bits.h"

namespace trilume {

/// The logarithm of a positive, normal number, from operations that both devices round alike.
TRILUME_INLINE double portable_log(double x) {
  // x = m 2^e with m near 1, and log m = 2 atanh((m - 1) / (m + 1)).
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

/// The numbers of one item. SplitMix64 (Steele et al. 2014) is a hash of a counter, so the item's
/// place in the seed's sequence can be had at once, and it seeds a sequence of the item's own.
class Random {
 public:
  /// Each `stream` of a seed is independent of the others.
  TRILUME_INLINE Random(std::uint64_t seed, std::uint64_t stream, Index item)
      : state_(mix_bits(mix_bits(mix_bits(seed + step) + stream) +
                        step * static_cast<std::uint64_t>(item))) {}

  TRILUME_INLINE std::uint64_t bits() { return mix_bits(state_ += step); }

  /// From 0 up to, but not including, 1.
  TRILUME_INLINE double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  TRILUME_INLINE float uniform_float() { return static_cast<float>(bits() >> 40) * 0x1p-24f; }

  /// Two independent standard normal numbers, by Marsaglia's polar method.
  TRILUME_INLINE Vec2<double> gaussian_pair() {
    while (true) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double scale = std::sqrt(-2 * portable_log(square) / square);
      return {x * scale, y * scale};
    }
  }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15ULL;
  std::uint64_t state_;
};

}  // namespace trilume
