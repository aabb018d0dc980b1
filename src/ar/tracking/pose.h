#pragma once

// From a homography to a pose.

#include "trilume/ar/sighting.h"

#include "ar/tracking/homography.h"

namespace trilume::ar {

Matrix3 rotation_by(Vec3d rvec);
/// With an angle from 0 to pi.
Vec3d rvec_of(const Matrix3& rotation);

/// All that a frame says of the target.
struct PlaneView {
  /// To ideal pixels.
  Matrix3 homography;
  /// Points of the unit target that are spread as its inliers are. The fifth is their middle.
  std::array<Point, 9> anchors;
  /// The standard error of an anchor's image, in pixels.
  double doubt = 0;

  static PlaneView of(const Matrix3& homography, std::span<const Point> inliers, double doubt);
};

struct PoseFit {
  Matrix3 rotation;
  Vec3d translation{};
  /// The sum of the anchors' squared errors, in pixels.
  double cost = INFINITY;
};

/// The two poses that a plane allows, each refined, the better first. `half_size` is where the unit
/// target's corner lies, in metres.
std::array<PoseFit, 2> fit_poses(const PlaneView& view, Point half_size, const Calibration& camera);

/// The one that fits clearly better, or else the one nearer to the last frame's.
const PoseFit& choose_pose(const std::array<PoseFit, 2>& fits, const PlaneView& view,
                           const std::optional<Matrix3>& last_rotation);

/// Height over width, of the rectangle that the camera would see so.
double aspect_of(const Matrix3& homography, const Calibration& camera);

}  // namespace trilume::ar
