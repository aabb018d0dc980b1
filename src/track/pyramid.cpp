#include "track/pyramid.h"

#include <algorithm>

#include "trilume/image/filter.h"
#include "trilume/image/geometry.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"

namespace trilume::track {
namespace {

/// The range from the least value to the greatest, leaving out a few outliers that lie far from all
/// the rest, such as hot pixels and marks for missing data.
std::pair<float, float> range_of(ValueStatistics& statistics) {
  const float least = -from_ordered(statistics.extremes[1]);
  const float greatest = from_ordered(statistics.extremes[0]);
  float* const begin = statistics.samples;
  float* const end = std::partition(begin, begin + ValueStatistics::sample_count,
                                    [](float value) { return is_usable(value); });
  const Index few = (end - begin) / 200;
  if (few == 0) return {least, greatest};
  std::nth_element(begin, begin + few, end);
  const float low = begin[few];
  std::nth_element(begin, end - 1 - few, end);
  const float high = end[-1 - few];
  if (low == high) return {least, greatest};
  return {std::max(least, low - 2 * (high - low)), std::min(greatest, high + 2 * (high - low))};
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

void FrameConverter::measure(Context& context, const ImageView& frame) {
  if (frame.type == ScalarType::uint8) return;
  if (statistics_.empty()) statistics_ = {context, 1};
  fill_words(context, {reinterpret_cast<std::uint32_t*>(statistics_.data()), 2}, 0);
  const MeasureValues kernel{on_device(context, frame), statistics_.data()};
  for_each(context, kernel.size(), kernel);
  ValueStatistics statistics = read_element(context, statistics_, 0);
  if (statistics.extremes[0] == 0) return;
  const auto [low, high] = range_of(statistics);
  low_ = std::min(low_, low);
  high_ = std::max(high_, high);
}

void FrameConverter::convert(Context& context, const ImageView& frame,
                             const MutableImageView& gray_bytes) {
  const ImageView here = on_device(context, frame);
  if (frame.type == ScalarType::uint8) return gray(context, here, gray_bytes);
  measure(context, here);
  // A minimum width of the range keeps a flat frame's rounding noise from looking like texture.
  for_each(
      context, Index{frame.width} * frame.height,
      ScaleToBytes{here, low_, std::max(high_, low_ + std::fabs(low_) * 0x1p-14f), gray_bytes});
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
