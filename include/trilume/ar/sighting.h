#pragma once

// The target's centre is the origin. x runs to the right, y toward the picture's top and z out of
// it, in metres.

#include <array>
#include <cmath>

#include "trilume/ar/calibration.h"
#include "trilume/core/matrix.h"

namespace trilume::ar {

/// The target's corners in a frame's pixels, clockwise from its top left.
using TargetCorners = std::array<Vec2<double>, 4>;

/// Throws ArgumentError unless the corners are finite, and run clockwise round a convex shape.
void validate(const TargetCorners& corners);

/// The transform from the target's coordinates to the camera's, as OpenCV's `solvePnP` gives it.
struct Pose {
  /// The axis of the rotation, times its angle in radians.
  Vec3d rvec{};
  Vec3d tvec{};

  /// Throws ArgumentError unless the matrix is a rotation and a translation.
  static Pose from_matrix(const Matrix4& target_to_camera);
  Matrix4 matrix() const;
};

/// The target in one frame. Unless it was found, the corners and the pose are NaN.
struct Sighting {
  bool found = false;
  /// Where the centres of the picture's corner pixels fall. They are not smoothed over frames.
  TargetCorners corners{{{NAN, NAN}, {NAN, NAN}, {NAN, NAN}, {NAN, NAN}}};
  Pose pose{{NAN, NAN, NAN}, {NAN, NAN, NAN}};
  /// The camera that the pose goes with. In a live stream, an estimated focal length changes as
  /// frames come.
  Calibration calibration;
  /// How many of the target's features agree with the homography.
  int inliers = 0;
};

/// Returns where a point in the target's coordinates falls in the frame, or NaN if it is behind the
/// camera, where only a fisheye may see it.
Vec2<double> project(const Sighting& sighting, Vec3d point);

}  // namespace trilume::ar
