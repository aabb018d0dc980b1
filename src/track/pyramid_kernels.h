#pragma once

// Frames that are not of bytes.

#include "core/atomic.h"
#include "core/kernel.h"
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

/// An item for every `ways`-th pixel of a row.
struct FindExtremes {
  static constexpr int ways = 32;
  static constexpr Index grain = 256;
  ImageView frame;
  std::uint32_t* extremes;

  TRILUME_HD void operator()(Index i) const {
    float greatest = 0;
    float least = 0;
    for (auto x = static_cast<int>(i % ways); x < frame.width; x += ways) {
      const float value = gray_at(frame, x, static_cast<int>(i / ways));
      if (!(std::fabs(value) < 1e37f)) continue;
      greatest = maximum(value, greatest);
      least = minimum(value, least);
    }
    atomic_max(extremes[0], bit_cast<std::uint32_t>(std::fabs(greatest)));
    atomic_max(extremes[1], bit_cast<std::uint32_t>(std::fabs(least)));
  }
};

struct ScaleToBytes {
  ImageView frame;
  const std::uint32_t* extremes;
  MutableImageView out;

  TRILUME_HD void operator()(Index i) const {
    const auto power_of_two = [](std::uint32_t bits) {
      return bit_cast<float>((bits + 0x7FFFFF) & ~0x7FFFFFU);
    };
    const float below = power_of_two(extremes[1]);
    const int x = static_cast<int>(i) % frame.width;
    const int y = static_cast<int>(i) / frame.width;
    out.row<std::uint8_t>(y)[x] = rounded_to<std::uint8_t>(
        (gray_at(frame, x, y) + below) / (power_of_two(extremes[0]) + below) * 255);
  }
};

}  // namespace track

TRILUME_KERNEL(track::FindExtremes);
TRILUME_KERNEL(track::ScaleToBytes);

}  // namespace trilume
