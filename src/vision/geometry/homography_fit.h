#pragma once

// Robust estimation of a homography from matched points.

#include <cstdint>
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
  /// The common factor by which the matches' errors exceed their covariances.
  double variance = 0;
};

/// Runs RANSAC, which tries the guess first, and then iteratively reweighted least squares. An
/// inlier falls within `tolerance` of its `to`. It returns nothing unless the result is plausible.
std::optional<HomographyFit> fit_homography(std::span<const Match> matches, double tolerance,
                                            const std::optional<Homography>& guess = {});

/// A match of two keypoints, whose scales and orientations give a rough affine map by themselves.
struct AffineMatch {
  /// As in `Match`, `from` lies in the unit square.
  Point from;
  Point to;
  /// The columns of the affine map: the images of unit steps from `from`, along x and along y.
  Point across;
  Point down;
  /// The side of a pixel of the pyramid level in which `to` was found, in the units of `to`.
  double pixel;
  /// The Hamming distance between the two descriptors.
  std::uint32_t distance;
};

/// Returns up to four homographies, those with the most inliers first.
///
/// Each of the best matches is the seed of a cluster: the matches that agree with its affine map.
/// The largest clusters hold few wrong matches, so RANSAC succeeds on them even where only a few in
/// a hundred of all matches are right.
std::vector<Homography> cluster_homographies(std::vector<AffineMatch> matches);

}  // namespace trilume::vision
