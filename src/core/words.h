#pragma once

// Text on the host, the same in every locale.

#include <string>
#include <string_view>
#include <vector>

namespace trilume {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// Removes the first blank-separated word from `text`, with the blanks round it, and returns it.
std::string_view take_word(std::string_view& text);

/// Such as `unknown material 'watr'; the nearest is 'water'`.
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
