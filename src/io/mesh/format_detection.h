#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace trilume {

/// Returns a name such as "USD", if a path's extension is that of a model format that is not read.
std::optional<std::string_view> unread_format_name(const std::filesystem::path& path);

/// Throws a ParseError that says what a file is and what to do with it, if its first bytes are
/// those of a model format that is not read, or of something that is no model at all.
void refuse_by_signature(const std::filesystem::path& file, std::string_view lower_case_start);

/// Does the same for an extension, such as ".usdz".
void refuse_by_extension(const std::filesystem::path& file, std::string_view extension);

}  // namespace trilume
