#pragma once

// Rigid poses, and their estimation from images.

#include <array>
#include <cmath>
#include <span>

#include "core/math/mat3.h"
#include "vision/geometry/homography.h"

namespace trilume::vision {

// A rotation vector is the axis of a rotation times its angle in radians, as OpenCV's rvec is.

Mat3d rotation_matrix(Vec3d vector);

/// The result's angle is from 0 to pi.
Vec3d rotation_vector(const Mat3d& matrix);

// Perspective-n-point (PnP): a camera's pose from known points and their images.

struct Observation {
  Vec3d point;
  /// The point's image in normalised coordinates, which are those of the camera's plane z = 1.
  Point image;
};

/// The pose that takes a point p to rotation p + translation, in the camera's coordinates.
struct PoseFit {
  Mat3d rotation = Mat3d::diagonal(1);
  Vec3d translation{};
  /// The sum of the squared reprojection errors, in pixels; infinite if a point is not in front.
  double cost = INFINITY;
};

/// Minimises the reprojection error from the pose `fit`, by Gauss-Newton steps. `focal` holds fx
/// and fy, which turn errors into pixels.
PoseFit refine_pose(std::span<const Observation> observations, Point focal, PoseFit fit);

/// Returns the two poses that a view of the plane z = 0 allows, with no cost. The homography leads
/// from that plane to normalised coordinates, and should be most exact at `center`.
///
/// This is IPPE (Collins and Bartoli 2014, "Infinitesimal plane-based pose estimation").
std::array<PoseFit, 2> planar_poses(const Homography& plane_to_image, Point center);

}  // namespace trilume::vision
