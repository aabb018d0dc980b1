#pragma once

#include "core/parallel/kernel.h"
#include "render/material/texture.h"

namespace trilume {

/// Converts grey or RGB pixels, with or without alpha, to texels.
struct MakeTexels {
  Span<const std::uint8_t> values;
  int channels;
  TexelForm form;
  Span<Texel> texels;

  TRILUME_HD void operator()(Index i) const {
    const std::uint8_t* pixel = &values[i * channels];
    const int step = channels < 3 ? 0 : 1;
    Texel texel{pixel[0], pixel[step], pixel[2 * step], pixel[channels - 1]};
    if (form == TexelForm::color) texel.alpha = 255;
    if (form == TexelForm::grey_as_alpha)
      texel.alpha = static_cast<std::uint8_t>((texel.red + texel.green + texel.blue + 1) / 3);
    texels[i] = texel;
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

/// Finds the most transparency, which is 1 - alpha, in vertex alphas or else in face colours.
struct MostTransparency {
  Span<const float> alphas;
  Span<const Vec4f> face_colors;

  TRILUME_HD float operator()(Index i) const {
    return 1 - ramp(alphas.empty() ? face_colors[i].w : alphas[i]);
  }
  TRILUME_HD static float combine(float a, float b) { return maximum(a, b); }
};
TRILUME_REDUCTION(MostTransparency);

}  // namespace trilume
