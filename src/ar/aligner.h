#pragma once

// Corrects a guess at the homography against the picture itself, so that errors never add up.

#include "ar/aligner_kernels.h"
#include "ar/reference.h"
#include "track/follow.h"

namespace trilume::ar {

/// A frame's pyramid, and its lens.
struct GrayFrameView {
  const track::Levels& levels;
  const Distortion<double>& lens;
  const Distortion<float>& narrow_lens;

  /// Whether an ideal pixel falls at least `margin` inside the frame.
  bool shows(Point ideal, double margin) const;
};

/// Fills `out` with what the homography takes its pixels to. `scale` is about how many of the
/// frame's pixels lie along one of those.
void rectify(Context& context, const GrayFrameView& frame, const Matrix3& homography, double scale,
             const MutableImageView& out);

struct Alignment {
  /// To ideal pixels.
  Matrix3 homography;
  /// On the unit target.
  std::vector<Point> inliers;
  /// Their share of the corners that the frame should show, and their median similarity.
  double share = 0;
  double similarity = 0;
  /// The standard error of the least certain corner, in the frame's pixels.
  double doubt = 0;
};

class Aligner {
 public:
  Aligner(Context& context, const std::vector<Layer>& layers);

  /// Nothing unless enough of the picture matches to be sure of it. A guess that `is_rough`, being
  /// from a search, may be farther off, and has to match better.
  std::optional<Alignment> align(Context& context, const std::vector<Layer>& layers,
                                 const GrayFrameView& frame, const Matrix3& guess, bool is_rough);

 private:
  std::optional<Alignment> align_once(Context& context, const Layer& layer,
                                      track::Pyramid& rectified, const GrayFrameView& frame,
                                      const Matrix3& guess, int levels);

  /// One for each layer.
  std::vector<track::Pyramid> rectified_;
  track::FlowJob job_;
  Buffer<Vec2f> found_;
  Buffer<TrackStatus> status_;
  Buffer<Comparison> comparisons_;
};

}  // namespace trilume::ar
