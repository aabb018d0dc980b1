#pragma once

// Corrects a guess at the homography by template alignment: the frame is rectified into the
// picture's view, the picture's corners are tracked into it, and the homography is fitted again.
// Each frame is compared with the picture itself, so there is no drift. The picture is first
// blurred as the frame is, because a sharp corner fits a blurred one best in the wrong place.

#include "ar/tracking/aligner_kernels.h"
#include "ar/tracking/blur.h"
#include "ar/tracking/reference.h"
#include "track/follow.h"

namespace trilume::ar {

/// A frame's pyramid of grey images, with its lens distortion in both precisions.
struct GrayFrameView {
  const track::Levels& levels;
  const Distortion<double>& lens;
  const Distortion<float>& float_lens;

  /// Whether an ideal pixel falls at least `margin` inside the frame.
  bool shows(Point ideal, double margin) const;
};

/// Resamples the frame into `out`, whose pixels the homography takes to ideal ones. `scale` is
/// about how many of the frame's pixels lie along one of those of `out`.
void rectify(Context& context, const GrayFrameView& frame, const Homography& homography,
             double scale, const MutableImageView& out);

struct Alignment {
  /// The homography from the unit target to ideal pixels.
  Homography homography;
  /// How much blurrier than the picture the frame is, and the inliers, both on the unit target.
  Blur blur;
  std::vector<Point> inliers;
  /// The inliers' share of the corners that the frame should show, and their median correlation.
  double inlier_ratio = 0;
  double gradient_correlation = 0;
  /// The standard error of the least certain corner, in the frame's pixels.
  double sigma = 0;
  /// Whether the picture was blurred to match.
  bool is_blurred = false;
  /// Whether enough of the picture matches, and in such a way as to leave no other pose open.
  bool is_certain = false;
  /// The index of the picture's print that was matched.
  std::size_t print = 0;
};

struct Guess {
  Homography homography;
  Blur blur;
  /// A guess from the detector is rough: it may be farther off, and so it has to match better.
  bool is_rough = false;
};

class Aligner {
 public:
  Aligner(Context& context, std::vector<Reference> references);

  /// Returns the last pass that is certain, or else the last that fits at all.
  std::optional<Alignment> align(Context& context, const GrayFrameView& frame, const Guess& guess);

 private:
  /// Returns the largest reference that the frame, with its blur, has the detail for.
  std::size_t reference_for(const Homography& homography, const Blur& blur) const;
  const track::Pyramid& blurred_picture(Context& context, std::size_t k, const Blur& blur,
                                        int levels);
  std::optional<Alignment> align_once(Context& context, const GrayFrameView& frame, std::size_t k,
                                      const Guess& guess, int levels);

  /// These three have one element for each size of the picture.
  std::vector<Reference> references_;
  std::vector<track::Pyramid> blurred_;
  std::vector<track::Pyramid> rectified_;
  track::FlowJob job_;
  Buffer<Vec2f> found_;
  Buffer<TrackStatus> status_;
  Buffer<Comparison> comparisons_;
};

}  // namespace trilume::ar
