#pragma once

// Corrects a guess at the homography against the picture itself, so that errors never add up.
// The picture is first blurred as the frame is: a sharp corner fits a blurred one best in the wrong
// place.

#include "ar/tracking/aligner_kernels.h"
#include "ar/tracking/blur.h"
#include "ar/tracking/reference.h"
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
  /// On the unit target: how much blurrier than the picture the frame is, and the inliers.
  Blur blur;
  std::vector<Point> inliers;
  /// Their share of the corners that the frame should show, and their median likeness.
  double share = 0;
  double likeness = 0;
  /// The standard error of the least certain corner, in the frame's pixels.
  double doubt = 0;
  /// Whether the picture was blurred to match.
  bool is_blurred = false;
};

struct Guess {
  Matrix3 homography;
  Blur blur;
  /// One from a search may be farther off, and has to match better.
  bool is_rough = false;
};

class Aligner {
 public:
  Aligner(Context& context, std::vector<Layer> layers);

  /// Nothing unless enough of the picture matches to be sure of it.
  std::optional<Alignment> align(Context& context, const GrayFrameView& frame, const Guess& guess);

 private:
  /// The largest that the frame, with its blur, has the detail for.
  std::size_t layer_for(const Matrix3& homography, const Blur& blur) const;
  const track::Pyramid& blurred_picture(Context& context, std::size_t k, const Blur& blur,
                                        int levels);
  std::optional<Alignment> align_once(Context& context, const GrayFrameView& frame, std::size_t k,
                                      const Guess& guess, int levels);

  /// These three go together.
  std::vector<Layer> layers_;
  std::vector<track::Pyramid> blurred_;
  std::vector<track::Pyramid> rectified_;
  track::FlowJob job_;
  Buffer<Vec2f> found_;
  Buffer<TrackStatus> status_;
  Buffer<Comparison> comparisons_;
};

}  // namespace trilume::ar
