#pragma once

// Follows the target from frame to frame, and searches for it when it is lost.

#include "trilume/ar/sighting.h"

#include "ar/tracking/aligner.h"
#include "ar/tracking/target_detector.h"

namespace trilume::ar {

/// The target's picture, in the forms that searching and aligning need.
struct TargetTemplate {
  /// The picture is grey bytes on the context's device. If it cannot be tracked, this throws an
  /// ArgumentError whose message starts with "the target".
  static TargetTemplate of(Context& context, const ImageView& picture, const Homography& from_unit);

  TargetDetector detector;
  Aligner aligner;
};

class TargetTracker {
 public:
  /// The camera gives the frames' size and their distortion.
  TargetTracker(Context& context, const Calibration& camera);

  /// All homographies lead to this lens's ideal pixels. A fisheye's ideal camera turns with the
  /// target, so this changes in `locate`.
  const Distortion<double>& lens() const { return lens_; }
  /// Converts a pose from the ideal camera's coordinates to the real one's.
  Pose in_real_camera(const Pose& pose) const;
  /// Turns a fisheye's ideal camera toward these pixels of the frame.
  void turn_toward(const TargetCorners& corners);

  /// Makes this the present frame.
  void take_frame(Context& context, const ImageView& frame);

  /// Makes a template of what the present frame shows under a homography, and tracks on from there.
  TargetTemplate cut_out(Context& context, const Homography& homography);

  /// Finds the target in the present frame, by tracking or else by detection.
  std::optional<Alignment> locate(Context& context, TargetTemplate& picture);

 private:
  GrayFrameView present() const { return {pyramids_[now_].levels(), lens_, float_lens_}; }
  /// Predicts the homography by tracking some of the last frame's inliers into this one.
  std::optional<Homography> predict(Context& context, const Alignment& last,
                                    const Homography& guess);
  std::optional<Alignment> follow_on(Context& context, TargetTemplate& picture);
  std::optional<Alignment> search(Context& context, TargetTemplate& picture);
  /// Aligns from a guess anywhere in the frame, which may be behind a fisheye's ideal camera.
  std::optional<Alignment> align_anywhere(Context& context, TargetTemplate& picture, Guess guess);
  /// Takes another view of the fisheye, and carries the homographies over to it.
  void turn_to(const Distortion<double>& view);

  Distortion<double> lens_;
  Distortion<float> float_lens_;
  track::FrameConverter converter_;
  std::array<track::Pyramid, 2> pyramids_;
  int now_ = 0;

  track::FlowJob job_;
  Buffer<Vec2f> found_;
  Buffer<TrackStatus> status_;

  /// The results of the last frame, and of the one before it.
  std::optional<Alignment> last_;
  std::optional<Homography> before_last_;
  /// The latest homography, however many frames ago it was found.
  std::optional<Homography> last_seen_;
  /// The number of frames in a row that have matched poorly.
  int poor_frames_ = 0;
};

}  // namespace trilume::ar
