#pragma once

// Looks for the target anywhere in a frame, by matching descriptors.

#include <memory>
#include <vector>

#include "ar/tracking/reference.h"
#include "core/camera/distortion.h"
#include "vision/features/descriptors.h"

namespace trilume::ar {

class TargetDetector {
 public:
  /// Describes simulated views of the picture at several sizes and tilts, as ASIFT does (Morel and
  /// Yu 2009, "ASIFT: a new framework for fully affine invariant image comparison").
  /// Each print of the picture has its own references.
  TargetDetector(Context& context, std::vector<std::vector<Reference>>& prints);

  /// Returns a few rough homographies from the unit target to ideal pixels, the likeliest first.
  /// All frames must be grey bytes of one size.
  std::vector<Homography> detect(Context& context, const ImageView& frame,
                                 const Distortion<double>& lens);

 private:
  void add_print(Context& context, std::vector<Reference>& references,
                 std::vector<vision::Descriptor>& descriptors);
  void add_view(Context& context, Reference& reference, double side, double slant, double angle,
                std::vector<vision::Descriptor>& descriptors);

  Buffer<vision::Pattern> pattern_;
  /// The picture's descriptors, and for each the map from its pattern to the unit target.
  Buffer<vision::Descriptor> known_;
  std::vector<Homography> known_frames_;
  /// The frames' features, which are allocated for the first frame that is searched.
  std::unique_ptr<vision::FeaturePyramid> features_;
};

}  // namespace trilume::ar
