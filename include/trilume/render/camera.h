#pragma once

#include <optional>

#include "trilume/core/matrix.h"
#include "trilume/spatial/scene.h"

namespace trilume {

/// The most pixels along either side of a picture.
constexpr int max_camera_side = 32768;

/// A pinhole camera in OpenCV's convention: x right, y down, z forward, and pixel centres at whole
/// numbers. The point (x, y, z) in its frame falls on the pixel (fx x / z + cx, fy y / z + cy).
struct Camera {
  int width = 0;
  int height = 0;
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
  /// A rotation and a translation, from the coordinates of the scene's files.
  Matrix4 world_to_camera;

  /// Where the camera stands.
  Vec3d eye() const;
};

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

/// The camera for a scene. Throws ArgumentError.
Camera make_camera(Context& context, const Scene& scene, const CameraOptions& options = {});

}  // namespace trilume
