#include "ar/tracking/homography.h"

#include <algorithm>

#include "core/math/random.h"

namespace trilume::ar {
namespace {

constexpr int least_matches = 6;
using Equations = NormalEquations<8>;

/// Takes the axes to the first three points, and (1, 1, 1) to the fourth.
Matrix3 basis_of(const Quad& points) {
  const auto lifted = [&](int k) { return Vec3d{points[k].x, points[k].y, 1}; };
  const Vec3d shares = Matrix3::of_columns(lifted(0), lifted(1), lifted(2)).inverse() * lifted(3);
  return Matrix3::of_columns(lifted(0) * shares.x, lifted(1) * shares.y, lifted(2) * shares.z);
}

Matrix3 with_unit_depth(const Matrix3& h) { return {h.x / h.z.z, h.y / h.z.z, h.z / h.z.z}; }

Matrix3 between(const Quad& from, const Quad& to) {
  return with_unit_depth(basis_of(to) * basis_of(from).inverse());
}

struct Consensus {
  Matrix3 homography;
  /// Squared errors, each at most the tolerance's square.
  double cost = INFINITY;
  int count = 0;
};

std::optional<Matrix3> find_consensus(std::span<const Match> matches, double tolerance,
                                      const std::optional<Matrix3>& guess) {
  Consensus best;
  const auto consider = [&](const Matrix3& homography) {
    if (!is_plausible(homography)) return;
    Consensus tried{homography, 0};
    for (const Match& match : matches) {
      const double error = square(homography(match.from) - match.to);
      tried.cost += std::min(error, tolerance * tolerance);
      tried.count += error < tolerance * tolerance ? 1 : 0;
    }
    if (tried.cost < best.cost) best = tried;
  };
  if (guess) consider(with_unit_depth(*guess));

  constexpr int most_trials = 400;
  Random random(0, 0, 0);
  for (int trial = 0; trial < most_trials; ++trial) {
    // It ends once about ten samples can be expected to have held inliers alone.
    const double share = best.count / static_cast<double>(matches.size());
    if (trial * (share * share) * (share * share) > 10) break;
    Quad from;
    Quad to;
    for (int k = 0; k < 4; ++k) {
      const Match& match = matches[random.bits() % matches.size()];
      from[k] = match.from;
      to[k] = match.to;
    }
    consider(between(from, to));
  }
  return best.count >= least_matches ? std::optional(best.homography) : std::nullopt;
}

/// How the image of a point changes along `direction` with the first eight numbers of the matrix.
Equations::Vector slopes_of(const Matrix3& homography, Point from, Point direction) {
  const Point scaled = from * (1 / homography.depth(from));
  const Point x = direction * (1 / homography.depth(from));
  const Point to = homography(from);
  const double back = -(direction.x * to.x + direction.y * to.y);
  return {direction.x * scaled.x, direction.x * scaled.y, x.x,
          direction.y * scaled.x, direction.y * scaled.y, x.y,
          back * scaled.x,        back * scaled.y};
}

/// Two directions, along which a match's errors are independent and of unit size.
std::array<Point, 2> whitening(Vec3d certainty) {
  const double first = std::sqrt(certainty.x);
  const double shared = certainty.y / first;
  return {{{first, shared}, {0, std::sqrt(std::max(certainty.z - shared * shared, 0.0))}}};
}

/// One step of Gauss and Newton with Tukey's weights. Returns whether it could be taken.
bool refine(std::span<const Match> matches, double tolerance, HomographyFit& fit) {
  Matrix3& homography = fit.homography;
  const auto surprise = [&](const Match& match) {
    const Point e = match.to - homography(match.from);
    return dot(match.certainty, Vec3d{e.x * e.x, 2 * e.x * e.y, e.y * e.y});
  };
  fit.inliers.clear();
  std::vector<double> surprises;
  for (int i = 0; i < std::ssize(matches); ++i) {
    if (!(square(matches[i].to - homography(matches[i].from)) < tolerance * tolerance)) continue;
    fit.inliers.push_back(i);
    surprises.push_back(surprise(matches[i]));
  }
  if (std::ssize(surprises) < least_matches) return false;
  const auto middle = surprises.begin() + std::ssize(surprises) / 2;
  std::ranges::nth_element(surprises, middle);
  // From the median of chi-squared with two degrees of freedom. The fit itself hides eight of them.
  const auto count = static_cast<double>(surprises.size());
  const double variance = std::max(*middle, 1e-12) / 1.386 * count / (count - 4);

  Equations equations;
  for (const int i : fit.inliers) {
    const Match& match = matches[i];
    const double root_weight = 1 - surprise(match) / (30 * variance);
    if (!(root_weight > 0)) continue;
    const Point error = match.to - homography(match.from);
    for (const Point axis : whitening(match.certainty)) {
      const Point direction = axis * root_weight;
      equations.add(slopes_of(homography, match.from, direction),
                    direction.x * error.x + direction.y * error.y);
    }
  }
  const std::optional<Equations::Vector> solved = equations.solve();
  if (!solved) return false;
  const Equations::Vector& step = *solved;
  homography.x += {step[0], step[1], step[2]};
  homography.y += {step[3], step[4], step[5]};
  homography.z += {step[6], step[7], 0};
  fit.doubt = 0;
  for (const Point corner : unit_corners) {
    const double spread = equations.variance(slopes_of(homography, corner, {1, 0})) +
                          equations.variance(slopes_of(homography, corner, {0, 1}));
    fit.doubt = std::max(fit.doubt, std::sqrt(variance * spread));
  }
  return is_plausible(homography);
}

}  // namespace

Matrix3 homography_onto(const Quad& corners) { return between(unit_corners, corners); }

bool is_plausible(const Matrix3& homography) {
  const Vec3d depths = homography.z;
  return is_finite(homography.x) && is_finite(homography.y) && homography.determinant() > 0 &&
         std::fabs(depths.x) + std::fabs(depths.y) < 0.95 * depths.z;
}

double corner_distance(const Matrix3& a, const Matrix3& b) {
  double farthest = 0;
  for (const Point corner : unit_corners)
    farthest = std::max(farthest, norm(a(corner) - b(corner)));
  return farthest;
}

std::optional<HomographyFit> fit_homography(std::span<const Match> matches, double tolerance,
                                            const std::optional<Matrix3>& guess) {
  if (std::ssize(matches) < least_matches) return std::nullopt;
  const std::optional<Matrix3> start = find_consensus(matches, tolerance, guess);
  if (!start) return std::nullopt;
  HomographyFit fit{*start};
  for (int step = 0; step < 8; ++step) {
    const Matrix3 before = fit.homography;
    if (!refine(matches, tolerance, fit)) return std::nullopt;
    if (step > 0 && corner_distance(before, fit.homography) < 0.2 * fit.doubt) break;
  }
  return fit;
}

}  // namespace trilume::ar
