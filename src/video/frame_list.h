#pragma once

#include <filesystem>
#include <vector>

#include "trilume/core/context.h"

namespace trilume::video {

/// Lists the pictures in a single folder, or else returns the inputs as they are. Throws FileError.
std::vector<std::filesystem::path> list_frame_files(const Context& context,
                                                    std::vector<std::filesystem::path> inputs);

}  // namespace trilume::video
