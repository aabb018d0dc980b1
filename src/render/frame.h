#pragma once

// What the camera and the lights share: directions, and checks of them.

#include <optional>
#include <string_view>

#include "trilume/render/camera.h"

namespace trilume {

/// The unit vector along one of any length; zero for zero.
Vec3d unit(Vec3d vector);

/// The direction given, or else the first mesh's, with unit length. Throws ArgumentError.
Vec3d up_direction(const Scene& scene, const std::optional<Vec3d>& given,
                   std::string_view function);

/// Throws ArgumentError for a camera that cannot take a picture.
void require_camera(const Camera& camera, std::string_view function);

/// Whether a matrix is a rotation and a translation, to three decimals.
bool is_rigid(const Matrix4& pose);

}  // namespace trilume
