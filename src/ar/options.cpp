#include "trilume/ar/options.h"

#include "core/math/vec2.h"
#include "core/require.h"
#include "render/camera/frame.h"

namespace trilume::ar {

void validate(const AugmenterOptions& options) {
  require(!options.focal || !options.calibration, "ar: focal cannot be given with a calibration");
  if (options.calibration) {
    validate(*options.calibration);
    const LensModel own = options.calibration->lens;
    require(options.lens.value_or(own) == own,
            "ar: lens contradicts the Calibration, which is of a {}; set the lens there",
            choice_name(own));
  }
  require(options.lens != LensModel::fisheye || options.calibration || options.focal,
          "ar: lens cannot be a fisheye without a calibration or a focal length");
  const ModelOptions& model = options.model;
  require(!model.up || (is_finite(*model.up) && *model.up != Vec3d{}),
          "ar: up must be finite, and not zero");
  require(!model.up || !model.as_is, "ar: up has no effect on a model that is taken as it is");
  require(!model.size || !model.scale, "ar: size cannot be given together with a scale");
  require(is_finite(model.light) && unit(model.light).z >= std::sin(20 * degree) - 1e-9,
          "ar: light must point at least 20 degrees above the target's plane, toward +z");
  require_in_range(options, "ar");
  if (model.soft) require_in_range(*model.soft, "ar");
}

void validate(const TargetCorners& corners) {
  int clockwise = 0;
  int counterclockwise = 0;
  for (int k = 0; k < 4; ++k) {
    require(std::isfinite(squared_length(corners[k])), "ar: corners must be finite");
    const Vec2<double> next = corners[(k + 1) % 4];
    const double bend = cross(next - corners[k], corners[(k + 2) % 4] - next);
    clockwise += bend > 0 ? 1 : 0;
    counterclockwise += bend < 0 ? 1 : 0;
  }
  require(clockwise == 4, "ar: corners must run clockwise from the target's top left, but these {}",
          counterclockwise == 4 ? "run the other way" : "cross or make no convex shape");
}

Target choose_target(Target picture, const std::optional<TargetCorners>& corners) {
  if (!corners) return picture;
  require(std::holds_alternative<std::monostate>(picture), "ar: give target or corners, not both");
  return *corners;
}

void validate(const Files& files, const Target& target) {
  require(!std::holds_alternative<std::monostate>(target) || !files.use_poses.empty(),
          "ar: give target, corners or use_poses");
  const auto* corners = std::get_if<TargetCorners>(&target);
  if (corners == nullptr) return;
  require(files.use_poses.empty(),
          "ar: use_poses takes the place of corners; give target_height for the shape");
  validate(*corners);
}

}  // namespace trilume::ar
