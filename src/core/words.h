#pragma once

// Text on the host, the same in every locale.

#include <string>
#include <string_view>

namespace trilume {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// Removes the first blank-separated word from `text`, with the blanks round it, and returns it.
std::string_view take_word(std::string_view& text);

}  // namespace trilume
