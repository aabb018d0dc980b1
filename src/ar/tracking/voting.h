#pragma once

// From matches of descriptors, of which most may be wrong, to homographies.

#include <cstdint>
#include <vector>

#include "ar/tracking/algebra.h"

namespace trilume::ar {

/// A match. Its keypoints' sizes and directions make it a rough affine map by itself.
struct Vote {
  /// On the unit target, and in ideal pixels.
  Point from;
  Point to;
  /// Where steps along the unit target's axes lead.
  Point across;
  Point down;
  /// The side of a pixel of the level that it was seen in.
  double pixel;
  /// Between its descriptors.
  std::uint32_t distance;
};

/// The best votes each gather those that agree with their own map. The largest such groups have few
/// wrong matches left, so RANSAC succeeds on them even where a few in a hundred of all are right.
std::vector<Matrix3> elect_homographies(std::vector<Vote> votes);

}  // namespace trilume::ar
