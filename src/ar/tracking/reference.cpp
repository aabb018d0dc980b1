#include "ar/tracking/reference.h"

#include <algorithm>
#include <numbers>

#include <fmt/format.h>

#include "trilume/image/filter.h"
#include "trilume/image/geometry.h"

#include "ar/tracking/patches.h"
#include "vision/features/descriptors.h"

namespace trilume::ar {
namespace {

constexpr double largest_side = 1280;
constexpr int least_side = 24;
constexpr int most_corners = 500;
/// This is the score of a corner between greys that are about 15 levels apart.
constexpr float least_score = 4;

/// Returns evenly spread corners whose scores are at least `least`.
std::vector<Vec2f> corners_of(Context& context, Reference& reference, float least) {
  const double even =
      0.7 * std::sqrt(static_cast<double>(reference.size.x) * reference.size.y / most_corners);
  const SelectedCorners corners = select_corners(context, reference.picture.image(0),
                                                 {.features = most_corners,
                                                  .quality = 0.003,
                                                  .min_distance = std::max(even, 6.0),
                                                  .block_size = 5});
  std::vector<Vec2f> positions = to_host(context, corners.positions);
  positions.resize(std::ranges::count_if(to_host(context, corners.scores),
                                         [&](float score) { return score >= least; }));
  return positions;
}

/// Returns the corners' least standard deviation along any direction of the unit target. Points
/// that fill the target have 0.58.
double narrowest_spread(const Reference& reference, const std::vector<Vec2f>& corners) {
  const Homography to_unit = inverse(reference.from_unit);
  const double share = 1 / static_cast<double>(corners.size());
  Point mean{};
  Vec3d moments{};
  for (const Vec2f corner : corners) {
    const Point p = to_unit(vision::widened(corner));
    mean = mean + p * share;
    moments += Vec3d{p.x * p.x, p.x * p.y, p.y * p.y} * share;
  }
  const auto [xx, xy, yy] = moments - Vec3d{mean.x * mean.x, mean.x * mean.y, mean.y * mean.y};
  return std::sqrt(std::max(xx + yy - std::hypot(xx - yy, 2 * xy), 0.0) / 2);
}

/// Counts the corners whose surroundings correlate with those of at most one other corner.
Index count_distinct(Context& context, Reference& reference, const std::vector<Vec2f>& corners) {
  const Patches source(context, reference.picture.image(0), /*reach=*/8, /*stride=*/3);
  std::vector<Patch> patches;
  patches.reserve(corners.size());
  for (const Vec2f corner : corners)
    patches.push_back(source.at({static_cast<int>(corner.x), static_cast<int>(corner.y)}));
  return std::ranges::count_if(patches, [&](const Patch& patch) {
    const auto is_alike = [&](const Patch& other) { return correlation(patch, other) > 0.85f; };
    return std::ranges::count_if(patches, is_alike) <= 2;
  });
}

track::Pyramid coverage_of(Context& context, const ImageView& alpha, Vec2i size) {
  Image<std::uint8_t> resized(context, size.x, size.y, 1);
  resize(context, alpha, resized);
  track::Pyramid coverage(context, size.x, size.y, 1);
  filter(context, resized, Filter::gaussian(1), coverage.image(0));
  return coverage;
}

}  // namespace

std::vector<Reference> make_references(Context& context, const ImageView& picture,
                                       const Image<std::uint8_t>& alpha,
                                       const Homography& from_unit) {
  const Vec2i whole{picture.width, picture.height};
  std::vector<Reference> references;
  double scale = std::min(largest_side / std::max(whole.x, whole.y), 1.0);
  while (true) {
    const Vec2i size = vision::rounded_size({whole.x * scale, whole.y * scale});
    if (!references.empty() && std::min(size.x, size.y) < least_side) return references;
    Reference& reference = references.emplace_back(
        Reference{size, Homography::resizing(whole, size) * from_unit,
                  track::Pyramid(context, size.x, size.y, Reference::levels)});
    resize(context, picture, reference.picture.image(0));
    reference.picture.build(context);
    reference.host_corners = corners_of(context, reference, least_score / 2);
    reference.corners = to_device(context, reference.host_corners);
    reference.repeats = {context, reference.picture.image(0), reference.host_corners};
    if (!alpha.empty()) reference.coverage = coverage_of(context, alpha, size);
    scale /= std::numbers::sqrt2;
  }
}

Reference& reference_of_side(std::vector<Reference>& references, double side) {
  std::size_t k = references.size() - 1;
  while (k > 0 && std::max(references[k].size.x, references[k].size.y) < side) --k;
  return references[k];
}

std::string find_weakness(Context& context, std::vector<Reference>& references) {
  constexpr Index needed = 20;
  const Vec2i largest = references[0].size;
  if (std::min(largest.x, largest.y) < 32)
    return "is too small or too narrow: its shorter side needs 32 pixels, and a 40th of the longer";
  // Finer detail than this is gone once the target is at arm's length.
  Reference& reference = reference_of_side(references, 280);
  const std::vector<Vec2f> corners = corners_of(context, reference, least_score);
  if (std::ssize(corners) < needed) {
    return fmt::format(
        "has too little texture: {} clear corners, of the {} that are needed; use a picture with "
        "more detail and contrast",
        corners.size(), needed);
  }
  if (narrowest_spread(reference, corners) < 0.12)
    return "has too little texture: its corners all lie in one spot or strip; crop it to that part";
  if (const Index distinct = count_distinct(context, reference, corners);
      distinct < std::max<Index>(needed / 2, std::ssize(corners) / 4)) {
    return fmt::format(
        "has too little texture that does not repeat: only {} of its {} corners can be told from "
        "the others",
        distinct, corners.size());
  }
  return {};
}

}  // namespace trilume::ar
