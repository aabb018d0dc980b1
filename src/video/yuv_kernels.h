#pragma once

#include "core/parallel/kernel.h"
#include "video/frame_layout.h"

namespace trilume {
namespace video {

/// The factors below are in fixed point, with this many bits of fraction.
constexpr int factor_bits = 18;

TRILUME_INLINE std::uint8_t to_byte(int scaled) {
  return static_cast<std::uint8_t>(
      minimum(maximum((scaled + (1 << (factor_bits - 1))) >> factor_bits, 0), 255));
}

/// There is one item for each pixel. Samples of every depth are first brought to 10 bits.
template <class T>
struct YuvToRgb {
  const T* planes;
  FrameLayout layout;
  int black;
  int luma_factor, red_by_cr, green_by_cb, green_by_cr, blue_by_cb;
  MutableImageView rgb;

  TRILUME_HD void operator()(Index i) const {
    const int x = static_cast<int>(i) % layout.width;
    const int y = static_cast<int>(i) / layout.width;
    const auto sample = [&](Index at) { return minimum((planes[at] << 10) >> layout.bits, 1023); };
    const Index chroma = layout.image_values() +
                         Index{y >> layout.shift_y} * layout.chroma_width() + (x >> layout.shift_x);
    const int luma = luma_factor * (sample(i) - black);
    const int cb = sample(chroma) - 512;
    const int cr = sample(chroma + layout.chroma_values()) - 512;
    std::uint8_t* pixel = rgb.row<std::uint8_t>(y) + 3 * x;
    pixel[0] = to_byte(luma + red_by_cr * cr);
    pixel[1] = to_byte(luma + green_by_cb * cb + green_by_cr * cr);
    pixel[2] = to_byte(luma + blue_by_cb * cb);
  }
};

/// There is one item for each square of 2x2 pixels, which share a chroma sample.
struct RgbToYuv {
  ImageView image;
  FrameLayout layout;
  /// The rows of the colour matrix. Those of chroma apply to the sum of the four pixels.
  Vec3i to_luma, to_cb, to_cr;
  std::uint8_t* planes;

  TRILUME_HD void operator()(Index i) const {
    const int left = 2 * (static_cast<int>(i) % layout.chroma_width());
    const int top = 2 * (static_cast<int>(i) / layout.chroma_width());
    const int step = image.channels < 3 ? 0 : 1;
    Vec3i sum{};
    for (int k = 0; k < 4; ++k) {
      const int x = left + k % 2;
      const int y = top + k / 2;
      const std::uint8_t* pixel = image.row<std::uint8_t>(minimum(y, image.height - 1)) +
                                  minimum(x, image.width - 1) * image.channels;
      const Vec3i color{pixel[0], pixel[step], pixel[2 * step]};
      sum = sum + color;
      if (x < layout.width && y < layout.height)
        planes[Index{y} * layout.width + x] = to_byte(dot(color, to_luma) + (16 << factor_bits));
    }
    std::uint8_t* chroma = planes + layout.image_values() + i;
    chroma[0] = to_byte(dot(sum, to_cb) + (128 << factor_bits));
    chroma[layout.chroma_values()] = to_byte(dot(sum, to_cr) + (128 << factor_bits));
  }
};

}  // namespace video

TRILUME_KERNEL(video::YuvToRgb<std::uint8_t>);
TRILUME_KERNEL(video::YuvToRgb<std::uint16_t>);
TRILUME_KERNEL(video::RgbToYuv);

}  // namespace trilume
