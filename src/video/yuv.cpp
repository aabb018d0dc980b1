#include "video/yuv.h"

#include <cmath>

#include "core/parallel/parallel.h"
#include "video/yuv_kernels.h"

namespace trilume::video {
namespace {

/// The weights Kr, Kg and Kb of red, green and blue in luma, from ITU-R BT.601, BT.709 and BT.2020.
/// Before they are scaled to their ranges,
///
///   Y = Kr R + Kg G + Kb B,   Cb = (B - Y) / (2 (1 - Kb)),   Cr = (R - Y) / (2 (1 - Kr)).
Vec3d luma_coefficients(YuvMatrix matrix) {
  if (matrix == YuvMatrix::bt709) return {0.2126, 0.7152, 0.0722};
  if (matrix == YuvMatrix::bt2020) return {0.2627, 0.6780, 0.0593};
  return {0.299, 0.587, 0.114};
}

int to_fixed(double factor) {
  return static_cast<int>(std::lround(std::ldexp(factor, factor_bits)));
}

Vec3i to_fixed(Vec3d factors) {
  return {to_fixed(factors.x), to_fixed(factors.y), to_fixed(factors.z)};
}

}  // namespace

void yuv_to_rgb(Context& context, const std::byte* planes, const FrameLayout& layout,
                const MutableImageView& rgb) {
  const Vec3d coefficients = luma_coefficients(layout.matrix);
  const double white = layout.bits == 8 ? 1020 : 1023;
  const double per_luma = 255 / (layout.is_full_range ? white : 876);
  const double per_chroma = 255 / (layout.is_full_range ? white : 896);
  const double red = 2 * (1 - coefficients.x) * per_chroma;
  const double blue = 2 * (1 - coefficients.z) * per_chroma;
  const auto convert = [&]<class T>(T) {
    for_each(context, layout.image_values(),
             YuvToRgb<T>{reinterpret_cast<const T*>(planes), layout, layout.is_full_range ? 0 : 64,
                         to_fixed(per_luma), to_fixed(red),
                         to_fixed(-blue * coefficients.z / coefficients.y),
                         to_fixed(-red * coefficients.x / coefficients.y), to_fixed(blue), rgb});
  };
  layout.bits == 8 ? convert(std::uint8_t{}) : convert(std::uint16_t{});
}

void rgb_to_yuv(Context& context, const ImageView& image, const FrameLayout& layout,
                std::byte* planes) {
  const Vec3d coefficients = luma_coefficients(layout.matrix);
  constexpr double per_chroma = 224.0 / 255 / 2 / 4;
  for_each(context, layout.chroma_values(),
           RgbToYuv{image, layout, to_fixed(coefficients * (219.0 / 255)),
                    to_fixed((Vec3d{0, 0, 1} - coefficients) * (per_chroma / (1 - coefficients.z))),
                    to_fixed((Vec3d{1, 0, 0} - coefficients) * (per_chroma / (1 - coefficients.x))),
                    reinterpret_cast<std::uint8_t*>(planes)});
}

}  // namespace trilume::video
