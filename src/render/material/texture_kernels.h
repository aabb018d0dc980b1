#pragma once

#include "core/parallel/kernel.h"
#include "render/material/texture.h"

namespace trilume {

/// Converts grey or RGB pixels, with or without alpha, to texels.
struct MakeTexels {
  Span<const std::uint8_t> values;
  int channels;
  bool keep_alpha;
  Span<Texel> texels;

  TRILUME_HD void operator()(Index i) const {
    const std::uint8_t* pixel = &values[i * channels];
    const int step = channels < 3 ? 0 : 1;
    texels[i] = {pixel[0], pixel[step], pixel[2 * step],
                 keep_alpha ? pixel[channels - 1] : std::uint8_t{255}};
  }
};
TRILUME_KERNEL(MakeTexels);

/// Makes the next mipmap level with a box filter. Each texel is the mean of the area that it
/// covers, which along an odd side includes parts of texels.
struct MakeMipLevel {
  MipLevel from;
  int width;
  int height;
  Span<Texel> texels;

  /// Returns the fraction of texel `coarse`, of `count`, that is covered by texel `fine`, of
  /// `fine_count`.
  TRILUME_INLINE static float coverage(Index coarse, Index count, Index fine, Index fine_count) {
    const Index overlap = minimum((coarse + 1) * fine_count, (fine + 1) * count) -
                          maximum(coarse * fine_count, fine * count);
    return static_cast<float>(overlap) / static_cast<float>(fine_count);
  }

  TRILUME_HD void operator()(Index i) const {
    const auto x = static_cast<int>(i % width);
    const auto y = static_cast<int>(i / width);
    PremultipliedRgba mean;
    for (int row = 2 * y; row < minimum(2 * y + 2 + from.height % 2, from.height); ++row) {
      for (int column = 2 * x; column < minimum(2 * x + 2 + from.width % 2, from.width); ++column) {
        mean.add(from.at(column, row),
                 coverage(x, width, column, from.width) * coverage(y, height, row, from.height));
      }
    }
    const Vec3f color = mean.straight_color();
    texels[i] = {to_srgb_byte(color.x), to_srgb_byte(color.y), to_srgb_byte(color.z),
                 to_byte(mean.alpha)};
  }
};
TRILUME_KERNEL(MakeMipLevel);

}  // namespace trilume
