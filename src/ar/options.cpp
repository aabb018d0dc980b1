#include "trilume/ar/augmenter.h"

#include "ar/faults.h"
#include "core/require.h"
#include "render/camera/frame.h"

namespace trilume::ar {
namespace {

void require_between(const std::optional<double>& value, double least, double most,
                     std::string_view name) {
  if (!value) return;
  require(*value >= least && *value <= most, "ar: {} must be from {:g} to {:g}, not {}", name,
          least, most, *value);
}

void validate(const ModelOptions& model) {
  require(!model.up || (is_finite(*model.up) && *model.up != Vec3d{}),
          "ar: up must be finite, and not zero");
  require(!model.up || !model.as_is, "ar: up has no effect on a model that is taken as it is");
  require(is_finite(model.rotate), "ar: rotate must be finite");
  require(is_finite(model.translate), "ar: translate must be finite");
  require(!model.size || !model.scale, "ar: size cannot be given together with a scale");
  require_between(model.size, 1e-6, 1e6, "size");
  require_between(model.scale, 1e-30, 1e30, "scale");
  const Vec3f color = model.color.value_or(Vec3f{});
  for (int k = 0; k < 3; ++k) require_between(color[k], 0, 1, "color");
  require(is_finite(model.light) && unit(model.light).z >= std::sin(20 * degree) - 1e-9,
          "ar: light must point at least 20 degrees above the target's plane, toward +z");
  require_between(model.samples, 1, 64, "samples");
  if (!model.soft) return;
  require_between(model.soft->young, 1e-3, 1e13, "young");
  require_between(model.soft->spacing, 1e-9, 1e6, "spacing");
}

}  // namespace

std::string focal_fault(double focal) {
  if (focal >= 60 && focal <= 1e7) return {};
  return fmt::format("focal must be from 60 to 1e7, in pixels and not millimetres, not {}", focal);
}

std::string calibration_fault(const Calibration& calibration) {
  const auto& [width, height, fx, fy, cx, cy, distortion] = calibration;
  if (!((width > 0 && height > 0) || (width == 0 && height == 0)))
    return fmt::format("the width and height must both be positive or both 0, not {}x{}", width,
                       height);
  if (!(fx >= 1 && fx <= 1e7 && fy >= 1 && fy <= 1e7))
    return fmt::format("fx and fy must be from 1 to 1e7 pixels, not {} and {}", fx, fy);
  if (!(std::fabs(cx) <= 1e7 && std::fabs(cy) <= 1e7))
    return fmt::format("cx and cy must be within 1e7 pixels, not {} and {}", cx, cy);
  for (const double value : distortion) {
    if (!(std::fabs(value) <= 1e6)) return fmt::format("the distortion holds {}", value);
  }
  return {};
}

void validate(const Calibration& calibration) {
  const std::string fault = calibration_fault(calibration);
  require(fault.empty(), "calibration: {}", fault);
}

void validate(const AugmenterOptions& options) {
  require_between(options.target_width, 1e-4, 1e4, "target_width");
  require_between(options.target_height, 1e-4, 1e4, "target_height");
  require(!options.focal || !options.calibration, "ar: focal cannot be given with a calibration");
  const std::string fault = options.focal ? focal_fault(*options.focal) : "";
  require(fault.empty(), "ar: {}", fault);
  if (options.calibration) validate(*options.calibration);
  require_between(options.pixel_aspect, 0.1, 10, "pixel_aspect");
  validate(options.model);
}

}  // namespace trilume::ar
