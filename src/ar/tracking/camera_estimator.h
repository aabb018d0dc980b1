#pragma once

// Estimates the camera's pose in each frame, and its focal length where that is not given.

#include "trilume/ar/augmenter.h"

#include "ar/tracking/unit_target.h"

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
  int inliers = 0;

  static PlaneView of(const Homography& homography, std::span<const Point> inliers, double sigma);
};

/// The target's size.
struct TargetShape {
  /// The width and height in metres. The height is NaN where it follows from `first_view`.
  Point size{};
  /// The share of each side that lies between the unit target's corners.
  Point inner{1, 1};
  /// The first frame's homography, for a target that was given by its corners.
  Homography first_view;

  Point size_for(const Calibration& camera) const;
  Point half_size_for(const Calibration& camera) const {
    const Point whole = size_for(camera);
    return {whole.x * inner.x / 2, whole.y * inner.y / 2};
  }
};

/// Holds the options' camera, for frames of one size. Where they give none, it estimates the focal
/// length by a grid search: each new view adds its chi-squared under each candidate to that
/// candidate's total, and a parabola through the least three totals gives the estimate.
class CameraEstimator {
 public:
  /// Throws ArgumentError for a calibration that does not fit such frames.
  CameraEstimator(const Context& context, const AugmenterOptions& options, Vec2i frame_size);

  const Calibration& camera() const { return camera_; }
  Calibration camera_with(double focal) const;
  bool is_given() const { return is_given_; }
  bool knows_focal() const { return is_given_ || is_measured_; }

  /// Improves the running estimate of the focal length with the next view.
  void update_focal(const PlaneView& view, const TargetShape& shape);
  /// Moves the focal length from the running estimate, which has had these views, to the value that
  /// fits them all best. Unlike that estimate, it lies on no grid and leaves out no frame.
  void refine_focal(std::span<const std::optional<PlaneView>> views, const TargetShape& shape);

  /// Returns the pose of the next view, or nothing if none fits.
  std::optional<Pose> pose_for(const PlaneView& view, const TargetShape& shape);
  /// Lets the next pose be far from the last.
  void forget_pose() { last_rotation_.reset(); }

 private:
  static constexpr int candidates = 61;

  double candidate(double index) const;
  bool is_slanted(const PlaneView& view, const TargetShape& shape) const;
  /// Returns the least sum of squared reprojection errors that the view has with this focal length.
  double cost_of(const PlaneView& view, const TargetShape& shape, double focal) const;

  Calibration camera_;
  double pixel_aspect_;
  bool is_given_;
  bool is_measured_ = false;
  /// Each is twice the negative logarithm of a candidate's posterior, up to a constant.
  std::array<double, candidates> chi_squared_{};
  /// A view counts only if it differs enough from the last one that did.
  std::optional<Homography> last_view_used_;
  std::optional<Mat3d> last_rotation_;
};

}  // namespace trilume::ar
