#pragma once

#include <array>
#include <string_view>

#include "trilume/core/matrix.h"

namespace trilume {

/// The most pixels along either side of a picture.
constexpr int max_camera_side = 32768;

/// OpenCV's intrinsic matrix K, row by row: [[fx, 0, cx], [0, fy, cy], [0, 0, 1]].
using CameraMatrix = std::array<std::array<double, 3>, 3>;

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

  CameraMatrix intrinsics() const;
  /// Takes fx, fy, cx and cy from K. If K has any other form, as one with skew has, it throws an
  /// ArgumentError whose message starts with `name`.
  void set_intrinsics(const CameraMatrix& k, std::string_view name = "Camera");

  /// Returns where the camera stands.
  Vec3d eye() const;
  /// Returns the pixel on which a point of the world falls, or NaN unless it is in front.
  Vec2<double> project(Vec3d point) const;
};

}  // namespace trilume
