#pragma once

// The one limit on nesting in TOML, JSON, YAML and XML. Their libraries parse, copy and destroy a
// tree by recursion, so a deep one would overflow the stack.

#include <filesystem>
#include <string_view>

#include "trilume/core/portable.h"

namespace trilume {

/// The most lists and tables that may lie within each other. The outermost one counts. At this
/// depth, the hungriest parser still fits in a stack of 128 KiB.
constexpr int max_nesting = 64;

/// Throws the ParseError for a file that passes the limit at this line.
[[noreturn]] void refuse_nesting(const std::filesystem::path& file, Index line);

/// These scan the text before it is parsed, and throw ParseError if it is nested too deeply.
void require_shallow_json(const std::filesystem::path& file, std::string_view text,
                          Index first_line = 1);
void require_shallow_toml(const std::filesystem::path& file, std::string_view text);

}  // namespace trilume
