#pragma once

// Frames of a picture at known poses, for AR's tests and benchmarks. None of it uses Trilume's
// kernels.

#include <optional>

#include "trilume/ar/sighting.h"

#include "support/scenery.h"

namespace trilume {

struct Shot {
  /// The pose from the poster to the camera in the middle of the exposure, or nothing if the poster
  /// is out of sight.
  std::optional<Matrix4> pose;
  /// The poses at the exposure's start and end, for motion blur.
  std::optional<std::array<Matrix4, 2>> sweep;
  /// The fraction of the poster's width that is occluded.
  double covered = 0;
  Exposure exposure;
};

/// The poster is 0.2 m wide, and hangs before a wall of shapes like its own.
class Poster {
 public:
  /// Of a pinhole's distortion, only k1, k2, p1 and p2 count.
  explicit Poster(const ar::Calibration& camera, int picture_width = 400);
  Poster(const ar::Calibration& camera, GrayFrame picture);

  const GrayFrame& picture() const { return picture_; }
  GrayFrame frame(const Shot& shot) const;

  Vec2<double> project(const Matrix4& pose, Vec3d point) const;
  ar::TargetCorners corners(const Matrix4& pose) const;

 private:
  /// Returns the ray through a pixel.
  Vec3d ray_through(double x, double y) const;
  /// Where the ray meets the poster; nothing if it misses.
  std::optional<double> shade(const Matrix4& to_poster, Vec3d ray, double covered) const;

  ar::Calibration camera_;
  GrayFrame picture_;
  GrayFrame wall_;
};

/// Makes a camera with no distortion, and its principal point at the frame's centre.
ar::Calibration plain_camera(int width, int height, double focal);

/// Returns the pose of a poster that faces the camera, is rotated by `degrees` about its own axes,
/// and stands at `place`.
Matrix4 facing_pose(Vec3d degrees, Vec3d place);
/// Returns the pose of a poster that a hand waves about half a metre away. Time is in frames.
Matrix4 waving_pose(double time);

double mean_distance(const ar::TargetCorners& a, const ar::TargetCorners& b);
/// Returns the angle between two poses' rotations.
double degrees_between(const Matrix4& a, const Matrix4& b);

}  // namespace trilume
