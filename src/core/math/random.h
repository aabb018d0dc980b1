#pragma once

// Counter-based random numbers, which depend only on a seed and an item's number, and have the same
// bits on both devices. The generator is SplitMix64, in the role that Philox has in cuRAND.

#include <cmath>
#include <cstdint>

#include "trilume/core/vec.h"

#include "core/math/bits.h"
#include "core/math/portable_math.h"

namespace trilume {

/// The random sequence of one item. SplitMix64 (Steele, Lea and Flood 2014, "Fast Splittable
/// Pseudorandom Number Generators") hashes a counter, so the item's element of the seed's sequence
/// can be computed directly, and that seeds a sequence of the item's own.
class Random {
 public:
  Random() = default;
  /// Each `stream` of a seed is independent of the others.
  TRILUME_INLINE Random(std::uint64_t seed, std::uint64_t stream, Index item)
      : state_(mix_bits(mix_bits(mix_bits(seed + step) + stream) +
                        step * static_cast<std::uint64_t>(item))) {}

  /// Skips ahead: returns the generator as it will be after `draws` more draws.
  TRILUME_INLINE Random skipped(std::uint64_t draws) const {
    Random later = *this;
    later.state_ += step * draws;
    return later;
  }

  TRILUME_INLINE std::uint64_t bits() { return mix_bits(state_ += step); }

  /// These are uniform from 0 up to, but not including, 1.
  TRILUME_INLINE double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  TRILUME_INLINE float uniform_float() { return static_cast<float>(bits() >> 40) * 0x1p-24f; }

  /// Returns two independent standard normal numbers, by Marsaglia's polar method.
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
