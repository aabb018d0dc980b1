#pragma once

// The top-level entries of a file in OpenCV's `FileStorage` form: YAML, JSON or XML.

#include <filesystem>
#include <string>
#include <vector>

#include "trilume/core/portable.h"

namespace trilume::ar {

struct StorageEntry {
  std::string name;
  Index line;
  /// A scalar has one word. A list, nested lists and a matrix's `data` have one for each element.
  std::vector<std::string> words;
};

/// Throws FileError.
std::vector<StorageEntry> read_storage(const std::filesystem::path& path);

}  // namespace trilume::ar
