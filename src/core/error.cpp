#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume {

FileError::FileError(const std::filesystem::path& path, const std::string& cause)
    : FileError(path, 0, cause) {}

FileError::FileError(const std::filesystem::path& path, Index line, const std::string& cause)
    : Error(at_line(path, line, cause)), path_(path) {}

ParseError::ParseError(const std::filesystem::path& path, Index line, const std::string& cause)
    : FileError(path, line, cause), line_(line) {}

}  // namespace trilume
