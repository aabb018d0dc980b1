#include "trilume/ar/augmenter.h"

#include "core/require.h"
#include "render/frame.h"

namespace trilume {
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
  require(!model.size || !model.scale, "ar: size and scale cannot both be given");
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

void validate(const AugmenterOptions& options) {
  require_between(options.target_width, 1e-4, 1e4, "target_width");
  require_between(options.target_height, 1e-4, 1e4, "target_height");
  require(!options.focal || !options.calibration, "ar: focal cannot be given with a calibration");
  // A length in millimetres is the likely mistake.
  require(!options.focal || (*options.focal >= 60 && *options.focal <= 1e7),
          "ar: focal must be from 60 to 1e7, in pixels and not millimetres, not {}",
          options.focal.value_or(0));
  if (options.calibration) validate(*options.calibration);
  require_between(options.pixel_aspect, 0.1, 10, "pixel_aspect");
  validate(options.model);
}

}  // namespace trilume
