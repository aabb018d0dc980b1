#pragma once

// Follows the target from frame to frame, and searches for it when it is lost.

#include "trilume/ar/sighting.h"

#include "ar/tracking/aligner.h"
#include "ar/tracking/prints.h"
#include "ar/tracking/target_detector.h"

namespace trilume::ar {

/// The target's picture, in the forms that searching and aligning need.
struct TargetTemplate {
  /// It keeps the prints that can be tracked. If there are none, this throws an ArgumentError whose
  /// message starts with "the target".
  static TargetTemplate of(Context& context, const Prints& prints, const Homography& from_unit);

  /// Aligns one print with the frame. Like the next two, it returns only a result that is certain.
  std::optional<Alignment> align(Context& context, const GrayFrameView& frame, const Guess& guess,
                                 std::size_t print);
  /// Aligns each print, and returns the result with the least standard error.
  std::optional<Alignment> align_best(Context& context, const GrayFrameView& frame,
                                      const Guess& guess);
  /// Tries `found` turned by each quarter turn, and returns the way up that matches best. Among
  /// those that match equally, as a symmetric picture's do, it takes the one whose top is nearest
  /// to `up`.
  std::optional<Alignment> choose_way_up(Context& context, const GrayFrameView& frame,
                                         const Alignment& found, Point up);

  TargetDetector detector;
  /// There is one for each print.
  std::vector<Aligner> aligners;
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
  /// Gives a symmetric picture that a search has found the way up that it last had, or else stands
  /// it upright.
  std::optional<Alignment> with_way_up(Context& context, TargetTemplate& picture, Alignment found);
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
