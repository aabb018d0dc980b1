#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "trilume/core/context.h"

namespace trilume::video {

/// Runs of digits compare as numbers, so f2 comes before f10.
bool comes_naturally_before(std::string_view a, std::string_view b);

/// Lists the pictures in a single folder, or else returns the inputs as they are. Throws FileError.
std::vector<std::filesystem::path> list_frame_files(const Context& context,
                                                    std::vector<std::filesystem::path> inputs);

}  // namespace trilume::video
