#pragma once

// How scene files, the command and Python write a choice. Each module's "spellings.h" has the words
// that more than one of them takes.

#include <initializer_list>
#include <string_view>

namespace trilume {

/// In the order of an enumeration's values.
using Spellings = std::initializer_list<std::string_view>;

template <class Enum>
std::string_view spelling_of(Enum value, Spellings names) {
  return names.begin()[static_cast<int>(value)];
}

}  // namespace trilume
