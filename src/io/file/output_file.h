#pragma once

// `OutputFile`, and the rules for the paths of outputs.

#include <filesystem>

#include "trilume/core/error.h"
#include "trilume/io/output_file.h"

#include "io/file/file_descriptor.h"

namespace trilume {

/// Returns the absolute path past any symbolic links, even to a file that does not exist yet.
std::filesystem::path resolved_path(const std::filesystem::path& path);

/// Returns "NAME.partial.EXT" for "NAME.EXT", or from number 2 on, "NAME.partial-2.EXT".
std::filesystem::path partial_path(std::filesystem::path path, int number = 1);

/// Returns "NAME.EXT" for any of its partial paths, and an empty path for any other.
std::filesystem::path whole_path(const std::filesystem::path& partial);

/// Renames a file unless the new name is taken, or returns false with `errno` set, as to EEXIST.
bool rename_without_replacing(const std::filesystem::path& from, const std::filesystem::path& to);

/// The error for a file that cannot be written, with the cause that `errno` gives.
FileError cannot_write(const std::filesystem::path& name);

bool is_standard_output(const std::filesystem::path& path);

/// Whether writing to one path would replace the other.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace trilume
