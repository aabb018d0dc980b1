#include "track/pyramid.h"

#include "trilume/image/filter.h"
#include "trilume/image/geometry.h"

#include "core/parallel.h"
#include "core/primitives.h"
#include "core/require.h"
#include "track/pyramid_kernels.h"

namespace trilume::track {

Pyramid::Pyramid(Context& context, int width, int height, int most_levels) {
  constexpr int least_side = 8;
  Index starts[max_levels]{};
  Index size = 0;
  do {
    // An odd number of cache lines keeps a window's rows in different sets.
    const int pitch = 64 * static_cast<int>(divide_up(width, 64) | 1);
    starts[levels_.count] = size + Index{Level::margin_rows} * pitch;
    size += Index{height + 2 * Level::margin_rows} * pitch;
    levels_.at[levels_.count++] = {nullptr, width, height, pitch};
    width = (width + 1) / 2;
    height = (height + 1) / 2;
  } while (levels_.count < most_levels && std::min(width, height) >= least_side);
  bytes_ = {context, size};
  fill_words(context, {reinterpret_cast<std::uint32_t*>(bytes_.data()), size / 4}, 0);
  for (int k = 0; k < levels_.count; ++k) levels_.at[k].pixels = bytes_.data() + starts[k];
}

MutableImageView Pyramid::image(int level) {
  const Level& at = levels_.at[level];
  return {bytes_.data() + (at.pixels - bytes_.data()),
          at.width,
          at.height,
          1,
          bytes_.device(),
          at.pitch};
}

void Pyramid::build(Context& context) {
  for (int k = 1; k < levels_.count; ++k) halve(context, image(k - 1), image(k));
}

ImageView FrameConverter::on_device(Context& context, const ImageView& frame) {
  if (frame.device == context.device()) return frame;
  const MutableImageView copy = uploaded_.make_like(context, frame);
  copy_image(context, frame, copy);
  return copy;
}

void FrameConverter::measure(Context& context, const ImageView& frame) {
  if (frame.type == ScalarType::uint8) return;
  if (extremes_.empty()) extremes_ = to_device(context, std::vector<std::uint32_t>(2));
  for_each(context, Index{frame.height} * FindExtremes::ways,
           FindExtremes{on_device(context, frame), extremes_.data()});
}

void FrameConverter::convert(Context& context, const ImageView& frame,
                             const MutableImageView& gray_bytes) {
  const ImageView here = on_device(context, frame);
  if (frame.type == ScalarType::uint8) return gray(context, here, gray_bytes);
  measure(context, here);
  for_each(context, Index{frame.width} * frame.height,
           ScaleToBytes{here, extremes_.data(), gray_bytes});
}

void require_frame(const Context& context, const ImageView& frame, std::string_view function,
                   std::string_view name) {
  frame.device.is_cpu() ? require_sound(frame, function, name)
                        : require_image(context, frame, function, name);
  require(frame.count == 1, "{}: {} must be one image, not a batch of {}", function, name,
          frame.count);
  require(std::max(frame.width, frame.height) <= max_frame_side,
          "{}: {} is {}x{}, and the limit is {} on a side", function, name, frame.width,
          frame.height, max_frame_side);
}

void require_size(const ImageView& image, int width, int height, std::string_view function,
                  std::string_view name, std::string_view other) {
  require(image.width == width && image.height == height, "{}: {} is {}x{}, but {} is {}x{}",
          function, name, image.width, image.height, other, width, height);
}

Image<std::uint8_t> copy_mask(Context& context, const ImageView& mask, std::string_view function) {
  if (mask.data == nullptr) return {};
  require_frame(context, mask, function, "the mask");
  require(mask.type == ScalarType::uint8 && mask.channels == 1,
          "{}: the mask must be one channel of uint8, not {} of {}", function, mask.channels,
          name_of(mask.type));
  Image<std::uint8_t> copy(context, mask.width, mask.height, 1);
  copy_image(context, mask, copy);
  return copy;
}

}  // namespace trilume::track
