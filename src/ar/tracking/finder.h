#pragma once

// Looks for the target anywhere in a frame.

#include "ar/tracking/features.h"
#include "ar/tracking/reference.h"
#include "core/camera/distortion.h"

namespace trilume::ar {

class Finder {
 public:
  /// Describes the picture as it looks at several sizes, from ahead and from aslant.
  Finder(Context& context, std::vector<Layer>& layers);

  /// A few rough homographies to ideal pixels, the likeliest first. Frames are grey bytes of one
  /// size.
  std::vector<Matrix3> find(Context& context, const ImageView& frame,
                            const Distortion<double>& lens);

 private:
  void add_view(Context& context, Layer& layer, double side, double slant, double angle,
                std::vector<Descriptor>& descriptors);
  void prepare_for(Context& context, Vec2i size);
  void describe(Context& context, const ImageView& frame);

  Buffer<Pattern> pattern_;
  /// The picture's. Each frame leads from its descriptor's axes to the unit target.
  Buffer<Descriptor> known_;
  std::vector<Matrix3> known_frames_;

  std::vector<FeatureLevel> levels_;
  Buffer<Keypoint> keypoints_;
  Buffer<Descriptor> descriptors_;
  Buffer<std::uint32_t> nearest_;
};

}  // namespace trilume::ar
