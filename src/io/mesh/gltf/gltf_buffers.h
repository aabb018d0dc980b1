#pragma once

#include <filesystem>
#include <vector>

namespace trilume {

/// The other files in which a .gltf file keeps its geometry. None when it cannot be read.
std::vector<std::filesystem::path> gltf_buffer_files(const std::filesystem::path& path);

}  // namespace trilume
