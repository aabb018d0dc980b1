#pragma once

// The target's pose, from its homography.

#include <optional>

#include "trilume/ar/sighting.h"

#include "ar/tracking/unit_target.h"
#include "vision/geometry/pnp.h"

namespace trilume::ar {

/// What one frame shows of the target. Nine points stand for all the inliers, so that fitting a
/// pose is cheap enough to repeat for many focal lengths.
struct PlaneView {
  /// The homography from the unit target to ideal pixels.
  Homography homography;
  /// A 3x3 grid on the unit target, which has the inliers' mean and covariance.
  std::array<Point, 9> anchors;
  /// The standard error of an anchor's image, in pixels.
  double sigma = 0;

  static PlaneView of(const Homography& homography, std::span<const Point> inliers, double sigma);
};

/// Returns the two poses that a plane allows, each refined, the better first. `half_size` is where
/// the unit target's corner lies, in metres.
std::array<vision::PoseFit, 2> fit_poses(const PlaneView& view, Point half_size,
                                         const Calibration& camera);

/// Returns the pose that fits clearly better, or else the one whose normal is nearer to the last
/// frame's.
const vision::PoseFit& choose_pose(const std::array<vision::PoseFit, 2>& fits,
                                   const PlaneView& view,
                                   const std::optional<Mat3d>& last_rotation);

/// Returns the height over the width of the rectangle that the camera sees under this homography.
double aspect_of(const Homography& homography, const Calibration& camera);

}  // namespace trilume::ar
