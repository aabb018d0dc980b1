#pragma once

#include <optional>

#include "trilume/core/camera.h"
#include "trilume/spatial/scene.h"

namespace trilume {

/// Whatever is left out is chosen so that the scene fills the picture.
struct CameraOptions {
  int width = 1280;
  int height = 960;
  /// Without it, the camera looks from the front, a little to the right and above.
  std::optional<Vec3d> eye;
  /// Without it, the camera looks at the middle of the scene.
  std::optional<Vec3d> look_at;
  /// The direction that is up in the picture; without it, the first mesh's.
  std::optional<Vec3d> up;
  /// The vertical field of view, in degrees.
  double fov = 30;
};

/// Throws ArgumentError, naming the option, for a size or camera that is impossible whatever the
/// scene, so that a program can find out before it loads one.
void validate(const CameraOptions& options);

/// Makes the camera for a scene. Throws ArgumentError.
Camera make_camera(Context& context, const Scene& scene, const CameraOptions& options = {});

}  // namespace trilume
