#include "vision/geometry/match_clustering.h"

#include <algorithm>

#include "vision/geometry/homography_fit.h"

namespace trilume::vision {
namespace {

constexpr std::size_t most_matches = 1500;
constexpr std::size_t most_seeds = 200;
constexpr int most_clusters = 4;
constexpr std::size_t least_cluster = 6;

/// Whether a match lies about where the seed's affine map puts it, and has a similar map.
bool agrees(const AffineMatch& seed, const AffineMatch& match) {
  const Point step = match.from - seed.from;
  const Point expected = seed.across * step.x + seed.down * step.y;
  return squared_length(match.to - seed.to - expected) <
             0.12 * squared_length(expected) + 16 * match.pixel * match.pixel &&
         squared_length(match.across - seed.across) + squared_length(match.down - seed.down) <
             0.4 * (squared_length(seed.across) + squared_length(seed.down));
}

Match point_match(const AffineMatch& match) {
  const double information = 1 / (match.pixel * match.pixel);
  return {match.from, match.to, {information, 0, information}};
}

/// Fits a homography to the seed's cluster, and then to all the matches that it explains.
std::optional<HomographyFit> fit_cluster(const std::vector<AffineMatch>& matches,
                                         const AffineMatch& seed) {
  const double tolerance = 2 + 2 * std::min(seed.pixel, 3.0);
  std::vector<Match> cluster;
  for (const AffineMatch& match : matches) {
    if (agrees(seed, match)) cluster.push_back(point_match(match));
  }
  std::optional<HomographyFit> fit = fit_homography(cluster, tolerance);
  for (int round = 0; round < 2 && fit; ++round) {
    cluster.clear();
    for (const AffineMatch& match : matches) {
      if (squared_length(fit->homography(match.from) - match.to) < 9 * tolerance * tolerance)
        cluster.push_back(point_match(match));
    }
    if (auto wider = fit_homography(cluster, tolerance, fit->homography)) fit = std::move(wider);
  }
  return fit;
}

}  // namespace

std::vector<Homography> cluster_homographies(std::vector<AffineMatch> matches) {
  std::ranges::stable_sort(matches, {}, &AffineMatch::distance);
  matches.resize(std::min(matches.size(), most_matches));
  std::vector<std::size_t> cluster_sizes(std::min(matches.size(), most_seeds));
  for (std::size_t k = 0; k < cluster_sizes.size(); ++k)
    cluster_sizes[k] =
        std::ranges::count_if(matches, [&](const AffineMatch& m) { return agrees(matches[k], m); });

  std::vector<HomographyFit> fits;
  for (int tried = 0; tried < most_clusters && !cluster_sizes.empty(); ++tried) {
    const auto best = std::ranges::max_element(cluster_sizes);
    if (*best < least_cluster) break;
    const AffineMatch& seed = matches[best - cluster_sizes.begin()];
    const std::optional<HomographyFit> fit = fit_cluster(matches, seed);
    if (fit) fits.push_back(*fit);
    // Seeds that would lead to the same result are dropped.
    *best = 0;
    for (std::size_t k = 0; k < cluster_sizes.size(); ++k) {
      const AffineMatch& match = matches[k];
      if (fit ? length(fit->homography(match.from) - match.to) < 4 * match.pixel
              : agrees(seed, match))
        cluster_sizes[k] = 0;
    }
  }
  std::ranges::stable_sort(fits, std::greater(),
                           [](const HomographyFit& fit) { return fit.inliers.size(); });
  std::vector<Homography> homographies;
  homographies.reserve(fits.size());
  for (const HomographyFit& fit : fits) homographies.push_back(fit.homography);
  return homographies;
}

}  // namespace trilume::vision
