#pragma once

// Robust estimation of a homography from matched points.

#include <optional>
#include <span>
#include <vector>

#include "vision/geometry/homography.h"

namespace trilume::vision {

struct Match {
  /// Callers normalise these points into the unit square, which keeps the fit well conditioned.
  Point from;
  Point to;
  /// The xx, xy and yy of the information matrix of `to`, which is its inverse covariance. All
  /// matches may be off by one common factor.
  Vec3d information{1, 0, 1};
};

struct HomographyFit {
  Homography homography;
  /// The indices of the matches that agree with the homography.
  std::vector<int> inliers;
  /// The largest standard error among the images of the unit square's corners, if the matches'
  /// errors are independent.
  double sigma = 0;
};

/// Runs RANSAC, which tries the guess first, and then iteratively reweighted least squares. An
/// inlier falls within `tolerance` of its `to`. It returns nothing unless the result is plausible.
std::optional<HomographyFit> fit_homography(std::span<const Match> matches, double tolerance,
                                            const std::optional<Homography>& guess = {});

}  // namespace trilume::vision
