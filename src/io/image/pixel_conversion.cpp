#include "io/image/pixel_conversion.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include <fmt/format.h>

#include "core/math/srgb.h"

namespace trilume {
namespace {

DecodedImage with_orientation_applied(const HostMemory& memory, const DecodedImage& stored) {
  const int turn = stored.orientation;
  const bool transposed = turn >= 5;
  const bool from_right = turn == 2 || turn == 3 || turn == 7 || turn == 8;
  const bool from_bottom = turn == 3 || turn == 4 || turn == 6 || turn == 7;
  DecodedImage upright{.width = transposed ? stored.height : stored.width,
                       .height = transposed ? stored.width : stored.height,
                       .channels = stored.channels,
                       .value_bytes = stored.value_bytes,
                       .has_alpha = stored.has_alpha};
  upright.allocate(memory);
  const int pixel_bytes = stored.channels * stored.value_bytes;
  // The copy goes in strips, so that reading down a column stays in the cache.
  constexpr int strip = 64;
  for (int left = 0; left < upright.width; left += strip) {
    for (int y = 0; y < upright.height; ++y) {
      for (int x = left; x < std::min(left + strip, upright.width); ++x) {
        const int column = transposed ? y : x;
        const int row = transposed ? x : y;
        std::memcpy(upright.row(y) + x * pixel_bytes,
                    stored.row(from_bottom ? stored.height - 1 - row : row) +
                        (from_right ? stored.width - 1 - column : column) * pixel_bytes,
                    pixel_bytes);
      }
    }
  }
  return upright;
}

/// Rounds linear light to 8-bit sRGB by tables, which are far faster than the power function.
class SrgbBytes {
 public:
  SrgbBytes() {
    for (int code = 0; code < 255; ++code)
      ends_[code] = static_cast<float>(decode_srgb((static_cast<float>(code) + 0.5f) / 255));
    ends_[255] = 2;
    for (int bin = 0, code = 0; bin <= bins; ++bin) {
      if (static_cast<float>(bin) / bins >= ends_[code]) ++code;
      codes_[bin] = static_cast<std::uint8_t>(code);
    }
  }

  /// `light` is from 0 to 1.
  int operator()(float light) const {
    const int code = codes_[static_cast<int>(light * bins)];
    return code + (light >= ends_[code] ? 1 : 0);
  }

 private:
  /// A bin is narrower than any code's range of light, so it meets at most two codes.
  static constexpr int bins = 4096;
  std::array<float, 256> ends_{};
  std::array<std::uint8_t, bins + 1> codes_{};
};

template <class T, class Encode>
void quantize_floats(const DecodedImage& image, std::span<T> integers, const Encode& encode,
                     const Decoding& how) {
  constexpr float full = std::numeric_limits<T>::max();
  const std::span<const float> floats = image.values<float>();
  const int channels = image.channels;
  const int colors = !how.holds_color ? 0 : channels - (image.has_alpha ? 1 : 0);
  bool is_clipped = false;
  for (std::size_t i = 0; i < floats.size(); i += channels) {
    for (int c = 0; c < channels; ++c) {
      const float value = ramp(floats[i + c]);
      is_clipped |= !(std::abs(value - floats[i + c]) < 0.5f / full);
      integers[i + c] =
          c < colors ? static_cast<T>(encode(value)) : static_cast<T>(std::rint(full * value));
    }
  }
  if (is_clipped) how.warn("its floats are clipped to the range from 0 to 1");
}

DecodedImage with_type_changed(const DecodedImage& image, const Decoding& how) {
  DecodedImage result = how.allocate(image.width, image.height, image.channels, how.value_bytes);
  result.has_alpha = image.has_alpha;
  if (image.value_bytes == 1) {
    std::ranges::transform(image.values<std::uint8_t>(), result.values<std::uint16_t>().begin(),
                           [](int value) { return static_cast<std::uint16_t>(257 * value); });
  } else if (image.value_bytes == 2) {
    std::ranges::transform(
        image.values<std::uint16_t>(), result.values<std::uint8_t>().begin(),
        [](int value) { return static_cast<std::uint8_t>((value + 128) / 257); });
  } else if (how.value_bytes == 1) {
    quantize_floats(image, result.values<std::uint8_t>(), SrgbBytes(), how);
  } else {
    const auto encode = [](float light) { return std::rint(UINT16_MAX * encode_srgb(light)); };
    quantize_floats(image, result.values<std::uint16_t>(), encode, how);
  }
  return result;
}

template <int pixel_bytes, class T>
void look_up_colors(std::span<T> indices, const unsigned char* palette, unsigned char* pixels) {
  for (const T index : indices) {
    std::memcpy(pixels, palette + index * pixel_bytes, pixel_bytes);
    pixels += pixel_bytes;
  }
}

template <class T>
void apply_palette_to(std::span<T> indices, const DecodedImage& palette, DecodedImage& image,
                      const Decoding& how) {
  if (palette.width <= std::numeric_limits<T>::max()) {
    if (const int most = std::ranges::max(indices); most >= palette.width)
      how.fail(fmt::format("a pixel has colour {}, but the palette has {}", most, palette.width));
  }
  const int size = palette.channels * palette.value_bytes;
  const auto look_up = size == 1   ? look_up_colors<1, T>
                       : size == 3 ? look_up_colors<3, T>
                       : size == 4 ? look_up_colors<4, T>
                                   : look_up_colors<6, T>;
  look_up(indices, palette.row(0), image.row(0));
}

}  // namespace

DecodedImage as_asked(DecodedImage stored, const Decoding& how) {
  if (how.applies_orientation && stored.orientation != 1)
    stored = with_orientation_applied(how.memory, stored);
  if (how.value_bytes == 0 || how.value_bytes == stored.value_bytes) return stored;
  if (stored.is_premultiplied) {
    unpremultiply(stored);
    stored.has_alpha = true;
  }
  return with_type_changed(stored, how);
}

DecodedImage to_linear_light(const ImageView& image, const HostMemory& memory) {
  DecodedImage light{image.width, image.height, image.channels, sizeof(float)};
  light.has_alpha = image.channels % 2 == 0;
  light.allocate(memory);
  const int colors = image.channels - (light.has_alpha ? 1 : 0);
  const auto convert = [&]<class T>(T full) {
    std::vector<float> table(full + 1);
    for (int i = 0; i <= full; ++i)
      table[i] = static_cast<float>(decode_srgb(static_cast<float>(i) / full));
    float* out = light.values<float>().data();
    for (int y = 0; y < image.height; ++y) {
      const T* row = image.row<T>(y);
      for (int i = 0; i < image.row_values(); ++i)
        *out++ = i % image.channels < colors ? table[row[i]] : static_cast<float>(row[i]) / full;
    }
  };
  image.type == ScalarType::uint8 ? convert(std::uint8_t{UINT8_MAX})
                                  : convert(std::uint16_t{UINT16_MAX});
  return light;
}

DecodedImage apply_palette(const DecodedImage& indices, const DecodedImage& palette,
                           const Decoding& how) {
  DecodedImage image =
      how.allocate(indices.width, indices.height, palette.channels, palette.value_bytes);
  indices.value_bytes == 1 ? apply_palette_to(indices.values<std::uint8_t>(), palette, image, how)
                           : apply_palette_to(indices.values<std::uint16_t>(), palette, image, how);
  return image;
}

void keep_channels(DecodedImage& image, int count) {
  with_value_type(image, [&]<class T>(T) {
    const std::span<T> values = image.values<T>();
    T* kept = values.data();
    for (std::size_t i = 0; i < values.size(); i += image.channels) {
      for (int c = 0; c < count; ++c) *kept++ = values[i + c];
    }
  });
  image.channels = count;
  image.has_alpha = count % 2 == 0;
}

bool has_blank_alpha(const DecodedImage& image) {
  const std::span<const std::uint8_t> values = image.values<std::uint8_t>();
  for (std::size_t i = image.channels - 1; i < values.size(); i += image.channels) {
    if (values[i] != 0) return false;
  }
  return true;
}

void unpremultiply(DecodedImage& image) {
  with_value_type(image, [&]<class T>(T) {
    const std::span<T> values = image.values<T>();
    for (std::size_t i = 0; i < values.size(); i += image.channels) {
      const T alpha = values[i + image.channels - 1];
      if (!(alpha > 0)) continue;
      for (T& color : values.subspan(i, image.channels - 1)) {
        if constexpr (std::is_integral_v<T>) {
          constexpr std::uint32_t full = std::numeric_limits<T>::max();
          color = static_cast<T>(std::min(full, (color * full + alpha / 2) / alpha));
        } else {
          color /= alpha;
        }
      }
    }
  });
}

void xyz_to_rgb(DecodedImage& image) {
  const std::span<float> values = image.values<float>();
  for (std::size_t i = 0; i < values.size(); i += 3) {
    const Vec3f xyz{values[i], values[i + 1], values[i + 2]};
    values[i] = dot(Vec3f{3.240479f, -1.537150f, -0.498535f}, xyz);
    values[i + 1] = dot(Vec3f{-0.969256f, 1.875991f, 0.041556f}, xyz);
    values[i + 2] = dot(Vec3f{0.055648f, -0.204043f, 1.057311f}, xyz);
  }
}

void copy_bgr(const unsigned char* stored, int channels, Index count, unsigned char* pixels) {
  for (Index at = 0; at < count * channels; at += channels) {
    pixels[at] = stored[at + 2];
    pixels[at + 1] = stored[at + 1];
    pixels[at + 2] = stored[at];
    if (channels == 4) pixels[at + 3] = stored[at + 3];
  }
}

}  // namespace trilume
