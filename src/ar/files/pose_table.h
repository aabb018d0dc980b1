#pragma once

// Poses from a file.

#include <filesystem>
#include <map>
#include <optional>

#include "trilume/ar/sighting.h"
#include "trilume/core/context.h"

namespace trilume::ar {

struct GivenPose {
  Pose pose;
  std::optional<double> focal;
  /// Where the file has them; or else NaN.
  TargetCorners corners = Sighting{}.corners;
};

/// By frame, with nothing for one that the file says has no target. Throws FileError.
using PoseTable = std::map<Index, std::optional<GivenPose>>;
PoseTable load_poses(const Context& context, const std::filesystem::path& path);

}  // namespace trilume::ar
