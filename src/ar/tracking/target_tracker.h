#pragma once

// Follows the target from frame to frame, and searches for it when it is lost.

#include "ar/tracking/aligner.h"
#include "ar/tracking/finder.h"
#include "ar/tracking/pose.h"

namespace trilume::ar {

/// The target's picture, in the forms that searching and aligning need.
struct KnownPicture {
  /// Of grey bytes on the context's device. Throws ArgumentError, which starts "the target", if it
  /// cannot be tracked.
  static KnownPicture of(Context& context, const ImageView& picture, const Matrix3& from_unit);

  Finder finder;
  Aligner aligner;
};

class TargetTracker {
 public:
  /// For frames of the camera's size. Of the rest, only its distortion matters.
  TargetTracker(Context& context, const Calibration& camera);

  const Distortion<double>& lens() const { return lens_; }

  /// Makes this the present frame.
  void take_frame(Context& context, const ImageView& frame);

  /// The picture that the present frame shows under a homography, from where it is then followed.
  KnownPicture cut_out(Context& context, const Matrix3& homography);

  /// In the present frame.
  std::optional<Alignment> locate(Context& context, KnownPicture& picture);

 private:
  GrayFrameView present() const { return {pyramids_[now_].levels(), lens_, narrow_lens_}; }
  /// Follows some of the last frame's inliers into this one.
  std::optional<Matrix3> predict(Context& context, const Alignment& last, const Matrix3& guess);
  std::optional<Alignment> follow_on(Context& context, KnownPicture& picture);
  std::optional<Alignment> search(Context& context, KnownPicture& picture);

  Distortion<double> lens_;
  Distortion<float> narrow_lens_;
  track::FrameConverter converter_;
  std::array<track::Pyramid, 2> pyramids_;
  int now_ = 0;

  track::FlowJob job_;
  Buffer<Vec2f> found_;
  Buffer<TrackStatus> status_;

  /// In the last frame, and the one before it.
  std::optional<Alignment> last_;
  std::optional<Matrix3> before_last_;
  /// Wherever it was last seen.
  std::optional<Matrix3> last_seen_;
  /// How many in a row have matched poorly.
  int poor_frames_ = 0;
};

}  // namespace trilume::ar
