#include "ar/tracking/repeats.h"

#include <algorithm>
#include <map>

#include "trilume/image/filter.h"

#include "ar/tracking/patches.h"
#include "core/math/vec2.h"

namespace trilume::ar {
namespace {

/// Windows count as alike from this correlation on.
constexpr float least_alike = 0.8f;
constexpr std::size_t most_probes = 128;
constexpr std::size_t most_shifts = 16;

/// The windows of a picture, which is smoothed so that a period need not be of whole pixels.
struct Windows {
  Windows(Context& context, const ImageView& picture, std::span<const Vec2f> corners)
      : patches(context, smoothed(context, picture), /*reach=*/3, /*stride=*/2) {
    for (const Vec2f corner : corners) {
      places.push_back({static_cast<int>(corner.x), static_cast<int>(corner.y)});
      own.push_back(patches.at(places.back()));
    }
  }

  static Image<std::uint8_t> smoothed(Context& context, const ImageView& picture) {
    Image<std::uint8_t> smooth(context, picture.width, picture.height, 1);
    filter(context, picture, Filter::gaussian(1), smooth);
    return smooth;
  }

  float shifted_correlation(std::size_t corner, Vec2i shift) const {
    const Vec2i place = places[corner] + shift;
    return patches.contains(place) ? correlation(own[corner], patches.at(place)) : NAN;
  }

  Patches patches;
  std::vector<Vec2i> places;
  std::vector<Patch> own;
};

/// A shift, with the corners that it takes to others that are alike.
struct ShiftCandidate {
  Vec2i shift;
  std::vector<std::size_t> corners;
};

/// Returns the shifts that recur between corners that are alike, the commonest first. Of two
/// opposite shifts, only one is given.
std::vector<ShiftCandidate> recurring_shifts(const Windows& windows) {
  std::map<std::pair<int, int>, std::vector<std::size_t>> found;
  const std::size_t count = windows.places.size();
  for (std::size_t i = 0; i < count; i += count / most_probes + 1) {
    for (std::size_t k = 0; k < count; ++k) {
      if (k == i || correlation(windows.own[i], windows.own[k]) < least_alike) continue;
      const Vec2i shift = windows.places[k] - windows.places[i];
      const std::pair forward{shift.x, shift.y};
      const std::pair backward{-shift.x, -shift.y};
      found[std::max(forward, backward)].push_back(forward > backward ? i : k);
    }
  }
  std::vector<ShiftCandidate> candidates;
  for (auto& [shift, corners] : found) {
    if (corners.size() > 1) candidates.push_back({{shift.first, shift.second}, std::move(corners)});
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const ShiftCandidate& one) { return one.corners.size(); });
  return candidates;
}

/// Returns the best of the shifts within a pixel of the candidate's, since corners are that rough.
Vec2i refined_shift(const Windows& windows, const ShiftCandidate& candidate) {
  Vec2i best = candidate.shift;
  float best_sum = 0;
  for (int k = 0; k < 9; ++k) {
    const Vec2i shift = candidate.shift + Vec2i{k % 3 - 1, k / 3 - 1};
    float sum = 0;
    for (const std::size_t corner : candidate.corners)
      sum += windows.shifted_correlation(corner, shift);
    if (!(sum > best_sum)) continue;
    best = shift;
    best_sum = sum;
  }
  return best;
}

}  // namespace

Repeats::Repeats(Context& context, const ImageView& picture, std::span<const Vec2f> corners) {
  const Windows windows(context, picture, corners);
  std::vector<Vec2i> tried;
  for (const ShiftCandidate& candidate : recurring_shifts(windows)) {
    const auto is_near = [&](Vec2i other) { return squared_length(other - candidate.shift) <= 4; };
    if (std::ranges::any_of(tried, is_near)) continue;
    tried.push_back(refined_shift(windows, candidate));
    for (const int sign : {1, -1}) {
      std::vector<float> correlations(corners.size());
      for (std::size_t k = 0; k < corners.size(); ++k)
        correlations[k] = windows.shifted_correlation(k, tried.back() * sign);
      if (std::ranges::count_if(correlations, [](float c) { return c > least_alike; }) < 8) break;
      correlations_.push_back(std::move(correlations));
    }
    if (tried.size() == most_shifts) break;
  }
}

bool Repeats::could_slip(std::span<const CornerMatch> matches) const {
  const Index count = std::ssize(matches);
  const Index enough = std::max<Index>(3, count / 25);
  return std::ranges::any_of(correlations_, [&](const std::vector<float>& shifted) {
    Index alike = 0;
    Index telling = 0;
    for (const auto [corner, correlation] : matches) {
      // A match tells the two poses apart if it is clearly better than the picture's own shifted
      // window would be. One whose shifted window is off the picture says nothing.
      alike += shifted[corner] > least_alike ? 1 : 0;
      if (correlation > shifted[corner] + 0.25f && ++telling == enough) return false;
    }
    return 2 * alike >= count;
  });
}

}  // namespace trilume::ar
