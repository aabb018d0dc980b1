#pragma once

// Homographies from the unit target: the square from -1 to 1, with y down, whose corners are the
// centres of the picture's corner pixels.

#include <span>
#include <vector>

#include "ar/tracking/algebra.h"

namespace trilume::ar {

constexpr Quad unit_corners{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};

/// The one that takes the unit target's corners to these.
Matrix3 homography_onto(const Quad& corners);

/// Whether it shows the whole target from the front.
bool is_plausible(const Matrix3& homography);

/// The farthest that any corner lies from its place under the other.
double corner_distance(const Matrix3& a, const Matrix3& b);

struct Match {
  Point from;
  Point to;
  /// The inverse of the covariance of `to`, up to a factor that all matches share: xx, xy and yy.
  Vec3d certainty{1, 0, 1};
};

struct HomographyFit {
  Matrix3 homography;
  /// Indices of the matches that agree with it.
  std::vector<int> inliers;
  /// The standard error of the least certain corner, if the matches' errors are independent.
  double doubt = 0;
};

/// Seeded RANSAC, which tries the guess first, and then reweighted least squares. An inlier falls
/// within `tolerance` of its `to`. Nothing unless the result is plausible.
std::optional<HomographyFit> fit_homography(std::span<const Match> matches, double tolerance,
                                            const std::optional<Matrix3>& guess = {});

}  // namespace trilume::ar
