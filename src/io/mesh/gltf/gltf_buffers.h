#pragma once

#include <filesystem>
#include <vector>

namespace trilume {

/// Returns the other files in which a .gltf file keeps its geometry. There are none when it cannot
/// be read.
std::vector<std::filesystem::path> gltf_buffer_files(const std::filesystem::path& path);

}  // namespace trilume
