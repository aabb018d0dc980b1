#pragma once

#include <filesystem>

#include "trilume/image/filter.h"

namespace trilume {

/// A filter's weights: an NPY matrix, or text with a line for each row and no header. Throws
/// FileError.
Filter read_kernel(const Context& context, const std::filesystem::path& path);

}  // namespace trilume
