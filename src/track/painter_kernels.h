#pragma once

// Tracks are drawn into layers whose pixels hold an opacity in the top byte and a colour below it.
// The greatest value wins, so the order of drawing does not matter.

#include <cmath>

#include "trilume/image/image_view.h"

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"

namespace trilume {
namespace track {

/// A saturated colour, whose hue is a golden angle away from that of the id before.
TRILUME_INLINE std::uint32_t color_of(std::int64_t id) {
  const std::uint32_t hue = (static_cast<std::uint32_t>(id) * 0x9E3779B9U >> 16) * 6 >> 8;
  std::uint32_t color = 0;
  for (std::uint32_t channel = 0; channel < 3; ++channel) {
    const int turned = static_cast<int>((hue + 512 * channel) % 1536);
    color = color << 8 | minimum(maximum(maximum(turned - 768, 768 - turned) - 256, 48), 255);
  }
  return color;
}

struct DrawTracks {
  static constexpr Index grain = 64;
  const std::int64_t* ids;
  const Vec2f* positions;
  const Vec2f* previous;
  int width;
  int height;
  /// The radius of a dot in pixels. A tail's radius is a third of this.
  float radius;
  std::uint32_t* tails;
  std::uint32_t* dots;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t color = color_of(ids[i]);
    const Vec2f end = positions[i];
    const Vec2f back{previous[i].x - end.x, previous[i].y - end.y};
    const float length = std::fabs(back.x) + std::fabs(back.y);
    if (!(length < 1e5f && std::fabs(end.x) + std::fabs(end.y) < 1e5f)) return;
    const int steps = 1 + static_cast<int>(2 * length);
    for (int step = 0; step <= steps; ++step) {
      const float share = static_cast<float>(step) / static_cast<float>(steps);
      disc(tails, {std::fma(back.x, share, end.x), std::fma(back.y, share, end.y)}, radius / 3,
           color);
    }
    disc(dots, end, radius, color);
  }

  TRILUME_HD void disc(std::uint32_t* layer, Vec2f centre, float size, std::uint32_t color) const {
    const int reach = static_cast<int>(size) + 2;
    const int column = static_cast<int>(centre.x);
    const int row = static_cast<int>(centre.y);
    for (int y = maximum(row - reach, 0); y <= minimum(row + reach, height - 1); ++y) {
      for (int x = maximum(column - reach, 0); x <= minimum(column + reach, width - 1); ++x) {
        const Vec2f away{static_cast<float>(x) - centre.x, static_cast<float>(y) - centre.y};
        const float cover = size + 0.5f - std::sqrt(std::fma(away.x, away.x, away.y * away.y));
        if (cover <= 0) continue;
        const auto opacity = static_cast<std::uint32_t>(255 * minimum(cover, 1.0f));
        atomic_max(layer[Index{y} * width + x], opacity << 24 | color);
      }
    }
  }
};

/// Composites both layers over the frame, with one item for each pixel. It then fades the tails and
/// clears the dots, ready for the next frame.
struct CompositeLayers {
  ImageView frame;
  std::uint32_t* tails;
  std::uint32_t* dots;
  std::uint8_t* rgb;

  TRILUME_HD void operator()(Index i) const {
    const std::uint8_t* pixel = frame.row<std::uint8_t>(static_cast<int>(i) / frame.width) +
                                static_cast<int>(i) % frame.width * frame.channels;
    const std::uint32_t tail = tails[i];
    const std::uint32_t dot = dots[i];
    for (int channel = 0; channel < 3; ++channel) {
      const auto over = [&](std::uint32_t below, std::uint32_t layer) {
        const std::uint32_t opacity = layer >> 24;
        return ((layer >> 8 * (2 - channel) & 255) * opacity + below * (255 - opacity) + 127) / 255;
      };
      rgb[3 * i + channel] = over(over(pixel[frame.channels < 3 ? 0 : channel], tail), dot);
    }
    constexpr std::uint32_t fading = 16U << 24;
    tails[i] = tail < fading ? 0 : tail - fading;
    dots[i] = 0;
  }
};

}  // namespace track

TRILUME_KERNEL(track::DrawTracks);
TRILUME_KERNEL(track::CompositeLayers);

}  // namespace trilume
