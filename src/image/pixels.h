#pragma once

// The helpers and argument checks that all image kernels share.

#include <string_view>

#include "trilume/core/vec.h"
#include "trilume/image/border.h"
#include "trilume/image/image_view.h"

#include "core/backend.h"
#include "core/math/bits.h"
#include "core/math/rounding.h"

namespace trilume {

/// The limit on the values in a row, and on the rows in an image.
constexpr int max_row_values = 1 << 28;

/// Calls `work` with a value of that type.
template <class Work>
void with_pixel_type(ScalarType type, const Work& work) {
  if (type == ScalarType::uint8) return work(std::uint8_t{});
  if (type == ScalarType::uint16) return work(std::uint16_t{});
  work(float{});
}

/// Calls `work.operator()<channels>()`.
template <class Work>
void with_channels(int channels, const Work& work) {
  if (channels == 1) return work.template operator()<1>();
  if (channels == 2) return work.template operator()<2>();
  if (channels == 3) return work.template operator()<3>();
  work.template operator()<4>();
}

/// The index of the pixel that stands for position `i` on an axis of `size`, or -1 if none does.
TRILUME_INLINE int border_index(int i, int size, Border::Mode mode) {
  if (i >= 0 && i < size) return i;
  if (mode == Border::replicate) return i < 0 ? 0 : size - 1;
  if (mode != Border::reflect && mode != Border::wrap) return -1;
  const int period = mode == Border::wrap ? size : maximum(2 * size - 2, 1);
  const int phase = i % period + (i % period < 0 ? period : 0);
  return phase < size ? phase : period - phase;
}

/// Whether every row starts at a multiple of `bytes`.
inline bool is_aligned(const ImageView& image, Index bytes) {
  return reinterpret_cast<std::uintptr_t>(image.data) % bytes == 0 && image.pitch % bytes == 0 &&
         (image.count <= 1 || image.image_pitch % bytes == 0);
}

/// Whether two images on one device share any byte.
bool overlap(const ImageView& a, const ImageView& b);

/// The border's value, as a pixel of that type holds it.
float border_value(const Border& border, ScalarType type);

std::string_view name_of(ScalarType type);

/// These checks throw ArgumentError. The first accepts an image on any device, and the second only
/// one on the context's device.
void require_valid_image(const ImageView& image, std::string_view function, std::string_view name);
void require_image(const Context& context, const ImageView& image, std::string_view function,
                   std::string_view name);

struct WantedImage {
  int width;
  int height;
  int channels;
  bool is_of_any_type = false;
};
void require_images(const Context& context, std::string_view function, const ImageView& in,
                    const ImageView& out, const WantedImage& wanted);

/// Copies between images of one shape and type, each on the CPU or on the context's device. When
/// either is on the CPU, the copy is complete on return.
void copy_image(Context& context, const ImageView& from, const MutableImageView& to);

/// The GPU's schedules for `copy_image` and `transpose`.
void copy_rows(Cuda on, const ImageView& from, const MutableImageView& to);
void swap_axes(Cuda on, const ImageView& in, const MutableImageView& out);

}  // namespace trilume
