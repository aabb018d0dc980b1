#pragma once

// What a summary is made from, in sums that are exact, and so the same in any batches and shards.

#include <cmath>

#include "trilume/photon/propagate.h"

#include "core/math/bits.h"

namespace trilume::photon {

/// A fixed-point accumulator, with a resolution of 2^-70, for terms up to 2^50. Each digit holds 30
/// bits, and the rest of its word is room for carries.
struct ExactSum {
  static constexpr int digit_count = 4;
  static constexpr std::int64_t base = 1 << 30;
  /// The most significant digit is first, and counts in units of 2^20.
  std::int64_t digits[digit_count]{};

  TRILUME_INLINE static ExactSum of(double value) {
    ExactSum sum;
    value = minimum(maximum(value, -0x1p50), 0x1p50) * 0x1p-20;
    for (std::int64_t& digit : sum.digits) {
      digit = static_cast<std::int64_t>(value);
      value = (value - static_cast<double>(digit)) * base;
    }
    return sum;
  }

  TRILUME_INLINE void operator+=(const ExactSum& other) {
    for (int k = 0; k < digit_count; ++k) digits[k] += other.digits[k];
  }

  /// Propagates the carries, so that each value has one representation.
  void carry() {
    for (int k = digit_count - 1; k > 0; --k) {
      digits[k - 1] += digits[k] >> 30;
      digits[k] &= base - 1;
    }
  }

  double value() const {
    __int128 whole = 0;
    for (int k = 0; k < digit_count - 1; ++k) whole = whole * base + digits[k];
    return (static_cast<double>(whole) + static_cast<double>(digits[digit_count - 1]) / base) *
           0x1p-40;
  }
};

struct FateTotals {
  Fates fates;
  Index inconsistent = 0;
  /// How many of the escaped photons were aborted for a NaN.
  Index aborted = 0;

  TRILUME_INLINE void operator+=(const FateTotals& other) {
    fates.detected += other.fates.detected;
    fates.surface_absorbed += other.fates.surface_absorbed;
    fates.bulk_absorbed += other.fates.bulk_absorbed;
    fates.escaped += other.fates.escaped;
    fates.step_limit += other.fates.step_limit;
    inconsistent += other.inconsistent;
    aborted += other.aborted;
  }
};

struct HitTotals {
  Index count = 0;
  ExactSum weight;
  ExactSum weighted_time;

  TRILUME_INLINE void operator+=(const HitTotals& other) {
    count += other.count;
    weight += other.weight;
    weighted_time += other.weighted_time;
  }
};

struct Totals {
  FateTotals ends;
  HitTotals hits;

  void operator+=(const Totals& other) {
    ends += other.ends;
    hits += other.hits;
    hits.weight.carry();
    hits.weighted_time.carry();
  }

  Summary summary() const {
    const auto [detected, surface, bulk, escaped, stopped] = ends.fates;
    const double weight = hits.weight.value();
    return {detected + surface + bulk + escaped + stopped,
            ends.fates,
            hits.count,
            weight,
            weight > 0 ? hits.weighted_time.value() / weight : NAN,
            ends.inconsistent};
  }
};

}  // namespace trilume::photon
