#include "track/pyramid.h"

#include <algorithm>

#include "trilume/image/filter.h"
#include "trilume/image/geometry.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"

namespace trilume::track {
namespace {

void scale_to_bytes(Context& context, const ImageView& frame, ValueRange range,
                    const MutableImageView& gray_bytes) {
  // A minimum width of the range keeps a flat frame's rounding noise from looking like texture.
  const float high = std::max(range.high, range.low + std::fabs(range.low) * 0x1p-14f);
  for_each(context, Index{frame.width} * frame.height,
           ScaleToBytes{frame, range.low, high, gray_bytes});
}

}  // namespace

Pyramid::Pyramid(Context& context, int width, int height, int most_levels) {
  constexpr int least_side = 8;
  Index starts[max_flow_levels]{};
  Index size = 0;
  do {
    // A pitch of an odd number of cache lines keeps a window's rows in different cache sets.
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

void Pyramid::build(Context& context, int most_levels) {
  for (int k = 1; k < std::min(levels_.count, most_levels); ++k)
    halve(context, image(k - 1), image(k));
}

ValueStatistics FrameConverter::measure(Context& context, const ImageView& frame) {
  if (statistics_.empty()) statistics_ = {context, 1};
  fill_words(context, {reinterpret_cast<std::uint32_t*>(statistics_.data()), 2}, 0);
  const MeasureValues kernel{frame, statistics_.data()};
  for_each(context, kernel.size(), kernel);
  return read_element(context, statistics_, 0);
}

void FrameConverter::convert(Context& context, const ImageView& frame,
                             const MutableImageView& gray_bytes) {
  const ImageView here = on_device(context, frame);
  if (frame.type == ScalarType::uint8) return gray(context, here, gray_bytes);
  scale_to_bytes(context, here, gain_.next(measure(context, here)), gray_bytes);
}

void FrameConverter::convert_pair(Context& context, const ImageView& first, const ImageView& second,
                                  const MutableImageView& first_bytes,
                                  const MutableImageView& second_bytes) {
  if (first.type == ScalarType::uint8 || second.type == ScalarType::uint8) {
    convert(context, first, first_bytes);
    return convert(context, second, second_bytes);
  }
  const auto [earlier, later] = gain_.start(measure(context, first), measure(context, second));
  scale_to_bytes(context, first, earlier, first_bytes);
  scale_to_bytes(context, second, later, second_bytes);
}

void require_frame(const Context& context, const ImageView& frame, std::string_view function,
                   std::string_view name) {
  frame.device.is_cpu() ? require_valid_image(frame, function, name)
                        : require_image(context, frame, function, name);
  require(frame.count == 1, "{}: {} must be one image, not a batch of {}", function, name,
          frame.count);
  require(std::max(frame.width, frame.height) <= max_track_frame_side,
          "{}: {} is {}x{}, and the limit is {} on a side", function, name, frame.width,
          frame.height, max_track_frame_side);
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
