#include "vision/features/descriptors.h"

#include <algorithm>
#include <numbers>

#include "trilume/image/filter.h"
#include "trilume/image/geometry.h"

#include "core/math/random.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "image/pixels.h"

namespace trilume::vision {
namespace {

CornerOptions spread_over(Vec2i size, int most) {
  // At this distance the corners cannot all crowd into the busiest part.
  const double distance = 0.65 * std::sqrt(static_cast<double>(size.x) * size.y / most);
  return {
      .features = most, .quality = 2e-4, .min_distance = std::max(distance, 3.0), .block_size = 5};
}

}  // namespace

Buffer<Pattern> make_pattern(Context& context) {
  // The points are a Vogel spiral and its reflection through the centre, so that a uniform patch
  // has its centroid at the centre.
  constexpr int half = Pattern::point_count / 2;
  std::vector<Pattern> held(1);
  Pattern& pattern = held[0];
  for (int k = 0; k < half; ++k) {
    const double radius = Pattern::radius * std::pow((k + 0.5) / half, 0.62);
    const double angle = std::numbers::pi * std::numbers::phi * k;
    const Point point = Point{std::cos(angle), std::sin(angle)} * radius;
    pattern.points[2 * k] = narrowed(point);
    pattern.points[2 * k + 1] = narrowed(point * -1);
    pattern.moment += static_cast<float>(radius * radius);
  }
  Random random(0, 0, 0);
  std::vector<bool> is_taken(std::size_t{Pattern::point_count} * Pattern::point_count);
  for (int bit = 0; bit < Descriptor::bits;) {
    const auto a = static_cast<std::uint8_t>(bit % Pattern::point_count);
    const auto b = static_cast<std::uint8_t>(random.bits() % Pattern::point_count);
    const double apart = length(widened(pattern.points[a]) - widened(pattern.points[b]));
    const int pair = std::min(a, b) * Pattern::point_count + std::max(a, b);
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

FeaturePyramid::FeaturePyramid(Context& context, Vec2i size, int count) {
  // A level's share of the keypoints falls as its side does, and so more slowly than its area.
  constexpr double first_share = 1 - 1 / std::numbers::sqrt2;
  Index slots = 0;
  double scale = 1;
  do {
    const Vec2i level = rounded_size(Point{1.0 * size.x, 1.0 * size.y} * scale);
    const double most = std::min(count * first_share * scale, level.x / 80.0 * level.y);
    slots += levels.emplace_back(context, level, std::max(static_cast<int>(most), 1)).most();
    scale /= std::numbers::sqrt2;
  } while (std::min(size.x, size.y) * scale >= 80);
  keypoints = {context, slots};
  descriptors = {context, slots};
}

void FeaturePyramid::describe(Context& context, const Buffer<Pattern>& pattern,
                              const ImageView& image) {
  Index first = 0;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    FeatureLevel& level = levels[k];
    if (k == 0) {
      copy_image(context, image, level.image());
    } else {
      resize(context, levels[k < 2 ? 0 : k - 2].image(), level.image());
    }
    level.describe(context, pattern, keypoints.view().subview(first, level.most()),
                   descriptors.view().subview(first, level.most()));
    first += level.most();
  }
}

std::vector<NearestDescriptor> match_descriptors(Context& context, View<const Keypoint> keypoints,
                                                 View<const Descriptor> descriptors,
                                                 View<const Descriptor> known) {
  Buffer<std::uint32_t> packed(context, keypoints.size());
  fill_fields(context, packed.view(), -1);
  const FindNearest search{keypoints, descriptors, known, packed};
  for_each(context, search.size(), search);
  std::vector<NearestDescriptor> nearest;
  nearest.reserve(packed.size());
  for (const std::uint32_t word : to_host(context, packed))
    nearest.push_back({word % (1 << FindNearest::index_bits), word >> FindNearest::index_bits});
  return nearest;
}

Vec2i rounded_size(Point size) {
  return {std::max(static_cast<int>(std::lround(size.x)), 1),
          std::max(static_cast<int>(std::lround(size.y)), 1)};
}

}  // namespace trilume::vision
