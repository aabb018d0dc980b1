#pragma once

// Finds homographies among descriptor matches, of which most may be wrong.

#include <cstdint>
#include <vector>

#include "vision/geometry/homography.h"

namespace trilume::vision {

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
