#pragma once

// Cameras as reports and files hold them.

#include <filesystem>
#include <vector>

#include "trilume/render/camera.h"

#include "support/job.h"

namespace trilume::cli {

Json describe_camera(const Camera& camera);
Json describe_cameras(const std::vector<Camera>& cameras);

/// The text of a file of cameras, of which there must be at least one.
std::string format_cameras(const std::vector<Camera>& cameras, const Matrix4& normalization);

struct SavedCameras {
  /// At least one, and all usable.
  std::vector<Camera> cameras;
  /// From a model's coordinates to those that the cameras stand in.
  Matrix4 normalization;
};

/// Throws FileError.
SavedCameras read_cameras(const std::filesystem::path& path);

}  // namespace trilume::cli
