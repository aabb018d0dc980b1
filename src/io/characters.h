#pragma once

// Characters of text formats, the same in every locale and on both devices.

#include "core/bits.h"

namespace trilume {

TRILUME_INLINE bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }
TRILUME_INLINE bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// With Ctrl-Z, which DOS tools put at the end of a file.
TRILUME_INLINE bool is_blank(char c) {
  constexpr std::uint64_t blanks = 1ULL << ' ' | 1U << '\t' | 1U << '\v' | 1U << '\f' | 1U << 0x1A;
  return static_cast<unsigned char>(c) <= ' ' && (blanks >> c & 1U) != 0;
}

TRILUME_INLINE char to_lower(char c) {
  return static_cast<unsigned char>(c - 'A') < 26 ? static_cast<char>(c + ('a' - 'A')) : c;
}

/// Whether a line starts between two characters. LF, CR and CRLF each end one.
TRILUME_INLINE bool breaks_line(char before, char after) {
  return before == '\n' || (before == '\r' && after != '\n');
}

/// Moves past `word`, which is in lower case, if the text has it in any case.
TRILUME_INLINE bool skip_word(const char*& at, const char* word) {
  const char* end = at;
  for (; *word != '\0'; ++word, ++end) {
    if (to_lower(*end) != *word) return false;
  }
  at = end;
  return true;
}

}  // namespace trilume
