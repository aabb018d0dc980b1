#pragma once

#include <filesystem>
#include <set>

namespace trilume {

/// Returns the files that go with one that Trilume has written, by their paths from its folder. For
/// an OBJ file these are the MTL files and pictures that it names in that folder and below, whether
/// or not they exist. Other files have none. Throws FileError.
std::set<std::filesystem::path> side_files_of(const std::filesystem::path& output);

}  // namespace trilume
