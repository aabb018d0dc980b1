#pragma once

// Text on the host and pieces of messages, the same in every locale.

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/portable.h"

namespace trilume {

/// Users' text made safe for one line of a terminal: control characters and bytes that are not
/// UTF-8 become `\xNN`.
std::string printable(std::string_view text);

/// Quotes users' text for a message, made printable and cut short when it is long.
std::string excerpt(std::string_view text);

/// Returns "file:line: cause". A `line` of 0 is left out.
std::string at_line(const std::filesystem::path& file, Index line, std::string_view cause);

/// Returns a size as text, such as "512 bytes" or "1.29 GB".
std::string describe_bytes(std::size_t bytes);

/// Writes a count with its noun, as in "1,234 triangles".
std::string counted(Index count, std::string_view noun);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// Removes the first blank-separated word from `text`, with the blanks round it, and returns it.
std::string_view take_word(std::string_view& text);

/// Returns a message such as `unknown material 'watr'; the nearest is 'water'`.
std::string describe_unknown(std::string_view kind, std::string_view name,
                             const std::vector<std::string_view>& known);

/// The keys of a map.
template <class Map>
std::vector<std::string_view> names_in(const Map& things) {
  std::vector<std::string_view> names;
  names.reserve(things.size());
  for (const auto& entry : things) names.emplace_back(entry.first);
  return names;
}

}  // namespace trilume
