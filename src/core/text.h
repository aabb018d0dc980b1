#pragma once

// Pieces of messages.

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "trilume/core/portable.h"

namespace trilume {

/// Users' text made safe for one line of a terminal: control characters and bytes that are not
/// UTF-8 become `\xNN`.
std::string printable(std::string_view text);

/// Printable, in quotes, and cut short when it is long.
std::string excerpt(std::string_view text);

/// "file:line: cause". A `line` of 0 is none.
std::string at_line(const std::filesystem::path& file, Index line, std::string_view cause);

/// Such as "512 bytes" or "1.29 GB".
std::string describe_bytes(std::size_t bytes);

}  // namespace trilume
