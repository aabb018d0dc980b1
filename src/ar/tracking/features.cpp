#include "ar/tracking/features.h"

#include <numbers>

#include "trilume/image/filter.h"

#include "core/math/random.h"
#include "core/parallel/parallel.h"

namespace trilume::ar {
namespace {

CornerOptions spread_over(Vec2i size, int most) {
  // At this distance the corners cannot all crowd into the busiest part.
  const double distance = 0.65 * std::sqrt(static_cast<double>(size.x) * size.y / most);
  return {
      .features = most, .quality = 2e-4, .min_distance = std::max(distance, 3.0), .block_size = 5};
}

}  // namespace

Buffer<Pattern> make_pattern(Context& context) {
  // Vogel's spiral and its reflection through the centre, so that an even patch leans nowhere.
  constexpr int half = Pattern::spot_count / 2;
  std::vector<Pattern> held(1);
  Pattern& pattern = held[0];
  for (int k = 0; k < half; ++k) {
    const double radius = Pattern::radius * std::pow((k + 0.5) / half, 0.62);
    const double angle = std::numbers::pi * std::numbers::phi * k;
    const Point spot = Point{std::cos(angle), std::sin(angle)} * radius;
    pattern.spots[2 * k] = narrowed(spot);
    pattern.spots[2 * k + 1] = narrowed(spot * -1);
    pattern.moment += static_cast<float>(radius * radius);
  }
  Random random(0, 0, 0);
  std::vector<bool> is_taken(std::size_t{Pattern::spot_count} * Pattern::spot_count);
  for (int bit = 0; bit < Descriptor::bits;) {
    const auto a = static_cast<std::uint8_t>(bit % Pattern::spot_count);
    const auto b = static_cast<std::uint8_t>(random.bits() % Pattern::spot_count);
    const double apart = norm(widened(pattern.spots[a]) - widened(pattern.spots[b]));
    const int pair = std::min(a, b) * Pattern::spot_count + std::max(a, b);
    if (apart < 4 || apart > 13 || is_taken[pair]) continue;
    is_taken[pair] = true;
    pattern.pairs[bit][0] = a;
    pattern.pairs[bit++][1] = b;
  }
  return to_device(context, held);
}

FeatureLevel::FeatureLevel(Context& context, Vec2i size, int most)
    : size_(size),
      most_(most),
      sharp_(context, size.x, size.y, 1),
      smooth_(context, size.x, size.y, 1),
      selector_(context, size.x, size.y, spread_over(size, most)) {}

void FeatureLevel::describe(Context& context, const Buffer<Pattern>& pattern,
                            View<Keypoint> keypoints, View<Descriptor> descriptors) {
  selector_.select(context, sharp_.levels().at[0], {});
  filter(context, sharp_.image(0), Filter::gaussian(1.6, 4), smooth_.image(0));
  for_each(
      context, most_,
      DescribeCorners{smooth_.levels().at[0], pattern.data(), selector_.corners().positions.data(),
                      selector_.found().data(), keypoints, descriptors});
}

}  // namespace trilume::ar
