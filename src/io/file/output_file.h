#pragma once

// `OutputFile`, and the rules for the paths of outputs.

#include <filesystem>

#include "trilume/io/output_file.h"

#include "io/file/file_descriptor.h"

namespace trilume {

/// Returns the absolute path past any symbolic links, even to a file that does not exist yet.
std::filesystem::path resolved_path(const std::filesystem::path& path);

/// Returns "NAME.partial.EXT" for "NAME.EXT".
std::filesystem::path partial_path(std::filesystem::path path);

bool is_standard_output(const std::filesystem::path& path);

/// Whether writing to one path would replace the other.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace trilume
