#pragma once

// What cameras and lights share: directions, poses, and checks of them.

#include <numbers>
#include <optional>
#include <string_view>

#include "trilume/render/camera.h"

namespace trilume {

constexpr double degree = std::numbers::pi / 180;
constexpr double default_azimuth = 35 * degree;
constexpr double default_elevation = 22 * degree;

/// Normalises a vector of any length, with no overflow or underflow. Zero stays zero.
Vec3d unit(Vec3d vector);

/// Returns the given up direction, or else the first mesh's, with unit length. Throws
/// ArgumentError.
Vec3d up_direction(const Scene& scene, const std::optional<Vec3d>& given,
                   std::string_view function);

/// The unit vector that is `azimuth` radians to the right of a model's front, and `elevation`
/// above.
Vec3d direction_at(Vec3d up, double azimuth, double elevation);

struct Axes {
  Vec3d right, down, forward;
};

/// Returns the axes of an upright camera that looks along `forward`.
Axes axes_for(Vec3d forward, Vec3d up);

/// Returns the focal length in pixels.
double focal_length(const CameraOptions& options);

/// Returns the inverse of K, which takes (x, y, 1) to the direction through that pixel in the
/// camera's frame.
Matrix4 pixel_to_camera(const Camera& camera);

/// What the camera is told to look at, or else the middle of the scene.
Vec3d target_of(const Scene& scene, const CameraOptions& options);

/// Makes a camera at `eye`, with the size and field of view of the options.
Camera posed_camera(const CameraOptions& options, const Axes& axes, Vec3d eye);

/// Throws ArgumentError for a camera that cannot take a picture.
void require_camera(const Camera& camera, std::string_view function);

}  // namespace trilume
