#include "ar/tracking/target.h"

#include "ar/tracking/target_kernels.h"
#include "core/parallel/parallel.h"
#include "core/require.h"

namespace trilume::ar {

TargetTemplate template_of_picture(Context& context, const ImageView& picture) {
  track::FrameConverter converter;
  const ImageView here = converter.on_device(context, picture);
  Image<std::uint8_t> gray(context, picture.width, picture.height, 1);
  converter.convert(context, here, gray);
  if (picture.channels % 2 == 0)
    for_each(context, gray.values().size(), CompositeOverWhite{here, gray});
  const Point half{(picture.width - 1) / 2., (picture.height - 1) / 2.};
  return TargetTemplate::of(context, gray, Homography::stretch(half, half));
}

TargetShape shape_of_picture(const Context& context, const ImageView& picture,
                             const AugmenterOptions& options) {
  const double height = options.target_width * picture.height / picture.width;
  if (std::fabs(options.target_height.value_or(height) / height - 1) > 0.05) {
    context.warn(fmt::format(
        "the target's height is given as {:g} m, but its picture's shape and its width make {:.3g}",
        options.target_height.value_or(height), height));
  }
  return {.size = {options.target_width, options.target_height.value_or(height)},
          .inner = {1 - 1.0 / picture.width, 1 - 1.0 / picture.height}};
}

Homography homography_of_corners(const TargetCorners& corners, const Calibration& camera) {
  const auto lens = Distortion<double>::of(camera.pinhole(), camera.distortion);
  Quad ideal;
  for (int k = 0; k < 4; ++k) {
    const auto [x, y] = corners[k];
    require(x >= -0.5 && y >= -0.5 && x <= camera.width - 0.5 && y <= camera.height - 0.5,
            "the target's corner {},{} is outside the frame of {}x{}", x, y, camera.width,
            camera.height);
    ideal[k] = lens.undistort(corners[k]);
    require(std::isfinite(ideal[k].x),
            "the target's corner {},{} is beyond where the calibration's distortion holds", x, y);
  }
  const Homography homography = Homography::between(unit_corners, ideal);
  require(is_plausible(homography), "the target's corners are those of a rectangle seen edge on");
  return homography;
}

}  // namespace trilume::ar
