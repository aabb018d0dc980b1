#include "trilume/core/error.h"

#include <fmt/format.h>

#include "core/text.h"

namespace trilume {

FileError::FileError(const std::filesystem::path& file, const std::string& cause)
    : FileError(file, 0, cause) {}

FileError::FileError(const std::filesystem::path& file, Index line, const std::string& cause)
    : Error(fmt::format("{}{}: {}", printable(file.native()),
                        line > 0 ? fmt::format(":{}", line) : "", cause)),
      file_(file) {}

ParseError::ParseError(const std::filesystem::path& file, Index line, const std::string& cause)
    : FileError(file, line, cause), line_(line) {}

}  // namespace trilume
