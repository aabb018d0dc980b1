#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string_view>

#include "trilume/core/camera.h"

namespace trilume::ar {

/// A real camera, in OpenCV's model and in pixels of the upright frame.
struct Calibration {
  /// The size of the frames that it was measured for, or 0 when that is not known.
  int width = 0;
  int height = 0;
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
  /// The coefficients in OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4.
  std::array<double, 12> distortion{};

  /// Takes fx, fy, cx and cy from K, as `Camera::set_intrinsics` does.
  void set_intrinsics(const CameraMatrix& k);
  /// Takes a list of coefficients of any length that OpenCV gives: 4, 5, 8, 12, or 14 that end in
  /// no tilt. Otherwise it throws an ArgumentError, which calls the list `name`.
  void set_distortion(std::span<const double> coefficients, std::string_view name = "distortion");

  /// Returns this camera without its distortion, at a pose.
  Camera pinhole(const Matrix4& world_to_camera = {}) const {
    return {width, height, fx, fy, cx, cy, world_to_camera};
  }

  bool operator==(const Calibration&) const = default;
};

/// Throws ArgumentError, naming the field, for a value that is impossible whatever the frames.
void validate(const Calibration& calibration);

/// Reads the YAML, XML or JSON that OpenCV's `FileStorage` writes, or a ROS camera file. Throws
/// FileError, and ParseError for a fisheye lens or a tilted sensor too.
Calibration load_calibration(const std::filesystem::path& path);

}  // namespace trilume::ar
