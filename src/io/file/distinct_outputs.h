#pragma once

#include <filesystem>
#include <vector>

namespace trilume {

/// Throws FileError if an output, or the partial file that it may leave, is an input or another
/// output. Empty paths are passed over.
void require_distinct(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& inputs);

}  // namespace trilume
