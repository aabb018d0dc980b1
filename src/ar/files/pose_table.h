#pragma once

// Reads the table of poses that takes the place of tracking.

#include <filesystem>
#include <map>
#include <optional>

#include "trilume/ar/sighting.h"
#include "trilume/core/context.h"

namespace trilume::ar {

struct GivenPose {
  Pose pose;
  std::optional<double> focal;
  /// The corners are NaN unless the file has them.
  TargetCorners corners = Sighting{}.corners;
};

/// Maps a frame's number to its pose, or to nothing if the file says that it has no target.
using PoseTable = std::map<Index, std::optional<GivenPose>>;
/// Throws FileError.
PoseTable load_poses(const Context& context, const std::filesystem::path& path);

}  // namespace trilume::ar
