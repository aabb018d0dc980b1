#pragma once

#include <filesystem>
#include <vector>

#include "trilume/core/camera.h"

namespace trilume {

/// What a camera file holds: one or more cameras, whose pictures all have one size.
struct CameraSet {
  std::vector<Camera> cameras;
  /// From a model's coordinates to those that the cameras stand in.
  Matrix4 normalization;
  /// The file that they were loaded from, which a job that uses them does not overwrite.
  std::filesystem::path file;
};

/// Throws ArgumentError, naming the camera, for a set that cannot be drawn.
void validate(const CameraSet& set);

/// Reads a JSON camera file. Throws FileError.
/// `memory_limit` bounds the reading, as a context's would.
CameraSet load_cameras(const std::filesystem::path& path, std::size_t memory_limit = 0);
/// Writes a JSON camera file, whose name must end in ".json". Throws FileError.
void save_cameras(const CameraSet& set, const std::filesystem::path& path);

}  // namespace trilume
