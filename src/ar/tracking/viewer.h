#pragma once

// The camera and the target's shape, as far as they are known, and poses from them.

#include "trilume/ar/augmenter.h"

#include "ar/tracking/pose.h"

namespace trilume::ar {

/// The target's size.
struct TargetShape {
  /// In metres. The height is NaN where it follows from `first_view`.
  Point size{};
  /// The share of each side that lies between the unit target's corners.
  Point inner{1, 1};
  /// Of a target that was given by its corners.
  Matrix3 first_view;

  Point size_for(const Calibration& camera) const {
    return {size.x, std::isnan(size.y) ? size.x * aspect_of(first_view, camera) : size.y};
  }
  Point half_size_for(const Calibration& camera) const {
    const Point whole = size_for(camera);
    return {whole.x * inner.x / 2, whole.y * inner.y / 2};
  }
};

/// The options' camera for frames of a size. Where they give none, its focal length is estimated:
/// each new view adds its misfit under each of a range of focal lengths to that length's total.
class Viewer {
 public:
  /// Throws ArgumentError for a calibration that is not of such frames.
  Viewer(const Context& context, const AugmenterOptions& options, Vec2i frame_size);

  const Calibration& camera() const { return camera_; }
  Calibration camera_with(double focal) const;
  bool is_given() const { return is_given_; }
  bool knows_focal() const { return is_given_ || is_measured_; }

  /// It learns from the view first. Nothing if no pose explains it.
  std::optional<Pose> pose_for(const PlaneView& view, const TargetShape& shape);
  /// The next pose need not be near the last.
  void forget_pose() { last_rotation_.reset(); }

 private:
  static constexpr int candidates = 61;

  double candidate(double index) const;
  void learn_from(const PlaneView& view, const TargetShape& shape);

  Calibration camera_;
  double pixel_aspect_;
  bool is_given_;
  bool is_measured_ = false;
  /// Twice the negative logarithm of each candidate's likelihood.
  std::array<double, candidates> misfits_{};
  std::optional<Matrix3> last_lesson_;
  std::optional<Matrix3> last_rotation_;
};

}  // namespace trilume::ar
