#include "vision/geometry/homography_fit.h"

#include <algorithm>

#include "vision/geometry/least_squares.h"
#include "vision/geometry/ransac.h"

namespace trilume::vision {
namespace {

constexpr int least_matches = 6;
using HomographyEquations = NormalEquations<8>;

Consensus<Homography> find_consensus(std::span<const Match> matches, double tolerance,
                                     const std::optional<Homography>& guess) {
  const auto if_plausible = [](const Homography& homography) {
    return is_plausible(homography) ? std::optional(homography) : std::nullopt;
  };
  const auto fit = [&](const std::array<std::size_t, 4>& sample) {
    Quad from;
    Quad to;
    for (int k = 0; k < 4; ++k) {
      from[k] = matches[sample[k]].from;
      to[k] = matches[sample[k]].to;
    }
    return if_plausible(Homography::between(from, to));
  };
  return ransac<4>(matches.size(), tolerance,
                   guess ? if_plausible(Homography(*guess / guess->z.z)) : std::nullopt, fit,
                   [&](const Homography& homography, std::size_t i) {
                     return squared_length(homography(matches[i].from) - matches[i].to);
                   });
}

/// Returns the derivatives of direction . H(from) by the first eight elements of H.
HomographyEquations::Vector jacobian_row(const Homography& homography, Point from,
                                         Point direction) {
  const Point scaled = from * (1 / homography.depth(from));
  const Point x = direction * (1 / homography.depth(from));
  const double back = -dot(direction, homography(from));
  return {direction.x * scaled.x, direction.x * scaled.y, x.x,
          direction.y * scaled.x, direction.y * scaled.y, x.y,
          back * scaled.x,        back * scaled.y};
}

/// Returns the columns of the information matrix's Cholesky factor. A match's errors along them
/// are independent and have unit variance.
std::array<Point, 2> whitening(Vec3d information) {
  const double first = std::sqrt(information.x);
  const double shared = information.y / first;
  return {{{first, shared}, {0, std::sqrt(std::max(information.z - shared * shared, 0.0))}}};
}

/// Takes one Gauss-Newton step, and returns whether it could. A match whose squared Mahalanobis
/// distance is d has Tukey's biweight, (1 - d / (30 variance))^2.
bool refine_homography(std::span<const Match> matches, double tolerance, HomographyFit& fit) {
  Homography& homography = fit.homography;
  const auto squared_mahalanobis = [&](const Match& match) {
    const Point e = match.to - homography(match.from);
    return dot(match.information, Vec3d{e.x * e.x, 2 * e.x * e.y, e.y * e.y});
  };
  fit.inliers.clear();
  std::vector<double> distances;
  for (int i = 0; i < std::ssize(matches); ++i) {
    const Match& match = matches[i];
    if (!(squared_length(match.to - homography(match.from)) < tolerance * tolerance)) continue;
    fit.inliers.push_back(i);
    distances.push_back(squared_mahalanobis(match));
  }
  if (std::ssize(distances) < least_matches) return false;
  const auto median = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, median);
  // The median of chi-squared with two degrees of freedom is 1.386. The fit itself absorbs eight
  // degrees of freedom, which is four matches.
  const auto count = static_cast<double>(distances.size());
  const double variance = std::max(*median, 1e-12) / 1.386 * count / (count - 4);

  HomographyEquations equations;
  for (const int i : fit.inliers) {
    const Match& match = matches[i];
    const double root_weight = 1 - squared_mahalanobis(match) / (30 * variance);
    if (!(root_weight > 0)) continue;
    const Point residual = match.to - homography(match.from);
    for (const Point axis : whitening(match.information)) {
      const Point direction = axis * root_weight;
      equations.add(jacobian_row(homography, match.from, direction), dot(direction, residual));
    }
  }
  const std::optional<HomographyEquations::Vector> solved = equations.solve();
  if (!solved) return false;
  const HomographyEquations::Vector& step = *solved;
  homography.x += {step[0], step[1], step[2]};
  homography.y += {step[3], step[4], step[5]};
  homography.z += {step[6], step[7], 0};
  fit.variance = variance;
  fit.sigma = 0;
  for (const Point corner : unit_corners) {
    const double sum = equations.variance(jacobian_row(homography, corner, {1, 0})) +
                       equations.variance(jacobian_row(homography, corner, {0, 1}));
    fit.sigma = std::max(fit.sigma, std::sqrt(variance * sum));
  }
  return is_plausible(homography);
}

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

std::optional<HomographyFit> fit_homography(std::span<const Match> matches, double tolerance,
                                            const std::optional<Homography>& guess) {
  if (std::ssize(matches) < least_matches) return std::nullopt;
  const Consensus<Homography> start = find_consensus(matches, tolerance, guess);
  if (start.inliers < least_matches) return std::nullopt;
  HomographyFit fit{start.model};
  for (int step = 0; step < 8; ++step) {
    const Homography before = fit.homography;
    if (!refine_homography(matches, tolerance, fit)) return std::nullopt;
    if (step > 0 && corner_distance(before, fit.homography) < 0.2 * fit.sigma) break;
  }
  return fit;
}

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
