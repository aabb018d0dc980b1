#pragma once

#include <string_view>

namespace trilume {

/// Whether the Damerau-Levenshtein distance is at most `edits`, which must be small.
bool is_within_edits(std::string_view a, std::string_view b, std::size_t edits);

}  // namespace trilume
