#pragma once

// Draws a model and its shadow into a frame. One ray goes through the centre of each pixel round
// the model. Those that then stand out from their neighbours are traced again with several.

#include "ar/overlay/compositor_kernels.h"
#include "ar/overlay/shadows.h"

namespace trilume::ar {

/// Converts a frame to 8-bit RGB. Both images are on the context's device, and may be the same one.
void to_rgb_bytes(Context& context, const ImageView& frame, const MutableImageView& out);

class Compositor {
 public:
  Compositor(Context& context, const ModelOptions& options);

  /// The frame is 8-bit RGB on the context's device.
  void draw(Context& context, const ShadedModel& shaded, const Shadows& shadows,
            const Sighting& sighting, Vec2<double> target_size, const MutableImageView& frame);

 private:
  void fit_to(Context& context, const Calibration& camera, Vec2i frame_size);
  /// Returns the pixels in which any part of the box may show.
  Region region_of(const Box3d& box, const Camera& camera) const;
  /// Returns the pixel of one of a box's points, or NaN where such points do not bound its image.
  Vec2<double> bounding_pixel(Vec3d point, const Box3d& box, const Camera& camera) const;

  Vec3f to_key_;
  Buffer<Sample> samples_;
  Buffer<PremultipliedPixel> colors_;
  Buffer<std::uint32_t> edges_;

  /// The undistortion map is kept for as long as the camera and the frames' size stay the same.
  std::optional<std::pair<Calibration, Vec2i>> fitted_;
  Distortion<double> lens_;
  Buffer<Vec2f> ideal_nodes_;
  int ideal_columns_ = 0;
};

}  // namespace trilume::ar
