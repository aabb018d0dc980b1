#include "track/value_range.h"

#include <algorithm>
#include <array>

namespace trilume::track {
namespace {

/// Up to this fraction of the pixels at each end may be outliers.
constexpr double outlier_fraction = 1.0 / 200;

ValueRange joined(ValueRange a, ValueRange b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// Whether one range can serve for both.
bool are_alike(ValueRange a, ValueRange b) {
  return joined(a, b).width() <= 1.5f * std::min(a.width(), b.width());
}

std::vector<float> usable_samples(const ValueStatistics& frame) {
  std::vector<float> values(std::begin(frame.samples), std::end(frame.samples));
  std::erase_if(values, [](float value) { return !is_usable(value); });
  return values;
}

/// Reorders the values, of which there must be some.
float quantile_of(std::vector<float>& values, double fraction) {
  const auto place =
      values.begin() + std::lround(fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The range between two quantiles, which leave out that fraction of the values at each end.
ValueRange inner_range(std::vector<float> values, double fraction) {
  return {quantile_of(values, fraction), quantile_of(values, 1 - fraction)};
}

/// Narrows the range of all the values so that it leaves out a few that lie far from the rest, such
/// as hot pixels and marks for missing data.
ValueRange without_outliers(ValueRange all, const std::vector<float>& samples, double fraction) {
  const ValueRange inner = inner_range(samples, fraction);
  if (inner.width() == 0) return all;
  return {std::max(all.low, inner.low - 2 * inner.width()),
          std::min(all.high, inner.high + 2 * inner.width())};
}

/// How much the values in a range differ from each other. All are 0 if it has too few.
struct Differences {
  Differences(const ValueStatistics& frame, ValueRange range) {
    const auto is_in = [&](float value) { return value >= range.low && value <= range.high; };
    std::vector<float> near;
    std::vector<float> far;
    for (int i = 1; i < ValueStatistics::sample_count; ++i) {
      const float value = frame.samples[i];
      if (!is_in(value)) continue;
      if (is_in(frame.neighbors[i])) near.push_back(std::fabs(value - frame.neighbors[i]));
      if (is_in(frame.samples[i - 1])) far.push_back(std::fabs(value - frame.samples[i - 1]));
    }
    if (near.empty() || far.empty()) return;
    step = quantile_of(near, 0.5);
    large_step = quantile_of(near, 0.9);
    spread = quantile_of(far, 0.5);
  }

  /// The median and the ninth decile between neighbours, and the median between any two pixels.
  float step = 0;
  float large_step = 0;
  float spread = 0;
};

/// Whether the values in a range vary as a picture's do: most neighbours differ less than in noise,
/// and some differ more than on a smooth slope.
bool has_texture(const ValueStatistics& frame, ValueRange range) {
  const Differences found(frame, range);
  return found.step < found.spread / 2 && found.large_step > found.spread / 32;
}

/// Whether noise fills the range, as it does in a frame that was taken in the dark.
bool is_mere_noise(const ValueStatistics& frame, ValueRange range) {
  const Differences found(frame, range);
  return found.step > 0.8f * found.spread && found.step > range.width() / 32;
}

/// Narrows a range that is stretched by flat areas at its ends, such as lamps and glare, if the
/// rest of the frame has a faint texture. Clipping leaves such an area as flat as it was.
ValueRange without_flat_areas(ValueRange range, const ValueStatistics& frame,
                              std::vector<float> samples, double fraction) {
  const auto is_at_end = [&](float value) {
    return std::min(value - range.low, range.high - value) < range.width() / 32;
  };
  const float median = quantile_of(samples, 0.5);
  Index at_ends = 0;
  const auto others = static_cast<Index>(std::erase_if(samples, [&](float value) {
    const bool is_far = std::fabs(value - median) > range.width() / 16;
    at_ends += is_far && is_at_end(value) ? 1 : 0;
    return is_far;
  }));
  if (3 * at_ends <= 2 * others) return range;
  const auto [least, greatest] = std::ranges::minmax(samples);
  if (!has_texture(frame, {least, greatest})) return range;
  return without_outliers({least, greatest}, samples, fraction);
}

/// The range that suits a frame by itself. It has no width if the frame is blank.
ValueRange own_range(const ValueStatistics& frame, double fraction = outlier_fraction) {
  if (frame.extremes[0] == 0) return {};
  const ValueRange all{-from_ordered(frame.extremes[1]), from_ordered(frame.extremes[0])};
  const std::vector<float> samples = usable_samples(frame);
  if (samples.empty()) return all;
  return without_flat_areas(without_outliers(all, samples, fraction), frame, samples, fraction);
}

constexpr int histogram_bins = 64;
using Histogram = std::array<int, histogram_bins>;

/// Values that the range would clip are not counted.
Histogram histogram_of(const std::vector<float>& samples, ValueRange range) {
  Histogram counts{};
  for (const float value : samples) {
    const float place = (value - range.low) / range.width();
    if (place >= 0 && place <= 1) ++counts[std::lround(place * float{histogram_bins - 1})];
  }
  return counts;
}

/// Moves a range toward another, but at most doubles or halves its width, which is a change of gain
/// that Lucas-Kanade allows for. A range that left the frame under 16 grey levels had little to
/// track, so it is given up at once.
ValueRange moved_toward(ValueRange from, ValueRange to) {
  const float width = std::clamp(to.width(), from.width() / 2, from.width() * 2);
  if (width == to.width() || to.width() < from.width() / 16) return to;
  const float part = (width - from.width()) / (to.width() - from.width());
  return {std::lerp(from.low, to.low, part), std::lerp(from.high, to.high, part)};
}

}  // namespace

/// The candidates are the last range, for a frame that has changed only in part; the frame's own,
/// for a change of exposure; and the last range moved along with the quartiles, for both at once.
/// They are compared by histogram intersection (Swain and Ballard, "Color Indexing", 1991).
ValueRange GainControl::matching_range(const std::vector<float>& samples, ValueRange own) const {
  const std::vector<float> earlier = usable_samples(last_);
  if (earlier.empty() || samples.empty()) return own;
  const ValueRange before = inner_range(earlier, 0.25);
  const ValueRange now = inner_range(samples, 0.25);
  const float gain = before.width() > 0 ? now.width() / before.width() : 1;
  const ValueRange exposed{now.low + (range_.low - before.low) * gain,
                           now.low + (range_.high - before.low) * gain};
  const Histogram last = histogram_of(earlier, range_);
  ValueRange best = own;
  int most_shared = 0;
  for (const ValueRange candidate : {range_, own, exposed}) {
    const Histogram counts = histogram_of(samples, candidate);
    int shared = 0;
    for (std::size_t k = 0; k < counts.size(); ++k) shared += std::min(counts[k], last[k]);
    if (shared <= most_shared) continue;
    most_shared = shared;
    best = candidate;
  }
  return best;
}

ValueRange GainControl::next(const ValueStatistics& frame) {
  const ValueRange own = own_range(frame);
  // A blank frame says nothing about the next.
  if (own.width() == 0) return own;
  if (are_alike(range_, own)) {
    range_ = joined(range_, own);
  } else if (range_.width() == 0 || is_mere_noise(last_, range_)) {
    range_ = own;
  } else {
    // Small things that the range has taken in stay in it until there are far fewer of their
    // pixels, so that it does not flicker when they are about as few as outliers.
    const ValueRange matching = matching_range(usable_samples(frame), own);
    const ValueRange wide = own_range(frame, outlier_fraction / 8);
    const ValueRange kept{std::clamp(matching.low, std::min(wide.low, own.low), own.low),
                          std::clamp(matching.high, own.high, std::max(wide.high, own.high))};
    range_ = moved_toward(matching, kept);
  }
  last_ = frame;
  return range_;
}

std::pair<ValueRange, ValueRange> GainControl::start(const ValueStatistics& first,
                                                     const ValueStatistics& second) {
  range_ = {};
  const ValueRange own[] = {own_range(first), own_range(second)};
  if (are_alike(own[0], own[1])) {
    range_ = joined(own[0], own[1]);
    last_ = second;
    return {range_, range_};
  }
  // The frame with the narrower range leads, since what the other has beyond that is not in both.
  if (own[0].width() <= own[1].width()) return {next(first), next(second)};
  const ValueRange later = next(second);
  return {GainControl(*this).next(first), later};
}

}  // namespace trilume::track
