#pragma once

// Kernels that convert uint16 and float frames to 8-bit grey: one measures the range of the values,
// and one scales them.

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "image/gray.h"

namespace trilume {
namespace track {

TRILUME_INLINE float gray_at(const ImageView& frame, int x, int y) {
  const auto of = [&](const auto* row) -> float {
    return frame.channels < 3 ? row[x * frame.channels] : gray_of<3>(row + x * frame.channels);
  };
  return frame.type == ScalarType::uint16 ? of(frame.row<std::uint16_t>(y))
                                          : of(frame.row<float>(y));
}

TRILUME_INLINE bool is_usable(float value) { return std::fabs(value) < 1e37f; }

/// These map a float to an unsigned integer that sorts in the same order, and back.
TRILUME_INLINE std::uint32_t to_ordered(float value) {
  const auto bits = bit_cast<std::uint32_t>(value);
  return bits >> 31 != 0 ? ~bits : bits | 0x80000000;
}
TRILUME_INLINE float from_ordered(std::uint32_t bits) {
  return bit_cast<float>(bits >> 31 != 0 ? bits & 0x7FFFFFFF : ~bits);
}

struct ValueStatistics {
  static constexpr int sample_count = 4096;
  /// The greatest value and the negative of the least, from `to_ordered`. They are 0 if no value is
  /// usable.
  std::uint32_t extremes[2];
  /// The values of randomly chosen pixels, from which the host estimates quantiles.
  float samples[sample_count];
  /// The value of a pixel beside each of those.
  float neighbors[sample_count];
};

/// Each row has `ways` items, which each take every `ways`-th pixel. One item for each random
/// sample follows them.
struct MeasureValues {
  static constexpr int ways = 32;
  static constexpr Index grain = 256;
  ImageView frame;
  ValueStatistics* statistics;

  Index size() const { return Index{frame.height} * ways + ValueStatistics::sample_count; }

  TRILUME_HD void operator()(Index i) const {
    if (const Index sample = i - Index{frame.height} * ways; sample >= 0) {
      const auto pixel = static_cast<Index>(mix_bits(sample) % (Index{frame.width} * frame.height));
      const auto x = static_cast<int>(pixel % frame.width);
      const auto y = static_cast<int>(pixel / frame.width);
      statistics->samples[sample] = gray_at(frame, x, y);
      statistics->neighbors[sample] = gray_at(frame, minimum(x + 1, frame.width - 1), y);
      return;
    }
    std::uint32_t extremes[2] = {};
    for (auto x = static_cast<int>(i % ways); x < frame.width; x += ways) {
      const float value = gray_at(frame, x, static_cast<int>(i / ways));
      if (!is_usable(value)) continue;
      extremes[0] = maximum(extremes[0], to_ordered(value));
      extremes[1] = maximum(extremes[1], to_ordered(-value));
    }
    for (int k = 0; k < 2; ++k) atomic_max(statistics->extremes[k], extremes[k]);
  }
};

struct ScaleToBytes {
  ImageView frame;
  float low;
  float high;
  MutableImageView out;

  TRILUME_HD void operator()(Index i) const {
    const int x = static_cast<int>(i) % frame.width;
    const int y = static_cast<int>(i) / frame.width;
    out.row<std::uint8_t>(y)[x] =
        rounded_to<std::uint8_t>((gray_at(frame, x, y) - low) / (high - low) * 255);
  }
};

}  // namespace track

TRILUME_KERNEL(track::MeasureValues);
TRILUME_KERNEL(track::ScaleToBytes);

}  // namespace trilume
