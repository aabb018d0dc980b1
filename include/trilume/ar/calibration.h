#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "trilume/core/camera.h"

namespace trilume::ar {

/// OpenCV's two models of a lens: that of `cv::calibrateCamera`, and that of `cv::fisheye`, which
/// is also called Kannala-Brandt or equidistant.
enum class LensModel : std::uint8_t { pinhole, fisheye };

/// A real camera, in one of OpenCV's models and in pixels of the upright frame.
struct Calibration {
  /// The size of the frames that it was measured for, or 0 when that is not known.
  int width = 0;
  int height = 0;
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
  /// The coefficients in OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4. A
  /// fisheye has k1, k2, k3 and k4, and then zeros.
  std::array<double, 12> distortion{};
  LensModel lens = LensModel::pinhole;
  /// The second element of K's first row, which `cv::fisheye::calibrate` estimates by default.
  double skew = 0;

  CameraMatrix intrinsics() const;
  /// Takes fx, fy, cx, cy and the skew from K. If K has another form, it throws an ArgumentError.
  void set_intrinsics(const CameraMatrix& k);
  /// Takes a list of coefficients of any length that OpenCV gives: 4, 5, 8, 12, or 14 that end in
  /// no tilt. A fisheye has 4. Otherwise it throws an ArgumentError, which calls the list `name`.
  void set_distortion(std::span<const double> coefficients, std::string_view name = "distortion");

  /// Returns this camera without its distortion or skew, at a pose.
  Camera pinhole(const Matrix4& world_to_camera = {}) const {
    return {width, height, fx, fy, cx, cy, world_to_camera};
  }

  bool operator==(const Calibration&) const = default;
};

/// Throws ArgumentError, naming the field, for a value that is impossible whatever the frames.
void validate(const Calibration& calibration);

/// Reads a camera as OpenCV's `FileStorage`, ROS, Kalibr, COLMAP, nerfstudio or MATLAB writes it.
///
/// Four coefficients fit both models, so `lens` is needed unless the file names its model. Throws
/// FileError, or ParseError, as for a `lens` that contradicts the file, a misspelt key, or
/// distortion of any other model.
/// `memory_limit` bounds the reading, as a context's would.
Calibration load_calibration(const std::filesystem::path& path, std::optional<LensModel> lens = {},
                             std::size_t memory_limit = 0);

}  // namespace trilume::ar
