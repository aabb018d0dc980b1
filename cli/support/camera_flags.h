#pragma once

// The flags that place a camera, for the commands that frame a scene with `make_camera`.

#include <string_view>
#include <vector>

#include "trilume/render/camera.h"

#include "support/command.h"

namespace trilume::cli {

/// Adds --size, --eye, --look-at and --fov, which store into `camera` and set `is_given`. `subject`
/// is what the help calls the scene, such as "model".
void add_camera_flags(std::vector<Flag>& options, std::string_view subject, CameraOptions& camera,
                      bool& is_given);

}  // namespace trilume::cli
