#pragma once

// Draws a figure and its shadow into a frame. One ray goes through the centre of each pixel round
// the model. Those that then stand out from their neighbours are traced again with several.

#include "ar/overlay/compositor_kernels.h"
#include "ar/overlay/shadows.h"

namespace trilume::ar {

/// Both are on the context's device, and may be one image.
void to_rgb_bytes(Context& context, const ImageView& frame, const MutableImageView& out);

class Compositor {
 public:
  Compositor(Context& context, const ModelOptions& options);

  /// Into 8-bit RGB on the context's device.
  void draw(Context& context, const Figure& figure, const Shadows& shadows,
            const Sighting& sighting, Vec2<double> target_size, const MutableImageView& frame);

 private:
  void fit_to(Context& context, const Calibration& camera, Vec2i frame_size);
  /// The pixels in which any of the box may show.
  Region region_of(const Box3d& box, const Camera& camera) const;

  Vec3f to_key_;
  Buffer<Sample> samples_;
  Buffer<PremultipliedPixel> coats_;
  Buffer<std::uint32_t> edges_;

  /// These go with one camera and one size of frame.
  std::optional<std::pair<Calibration, Vec2i>> fitted_;
  Distortion<double> lens_;
  Buffer<Vec2f> ideal_nodes_;
  int ideal_columns_ = 0;
};

}  // namespace trilume::ar
