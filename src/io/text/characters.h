#pragma once

// Characters of text formats, the same in every locale and on both devices.

#include "core/math/bits.h"

#if defined(__SSE2__) && !defined(__CUDACC__)
#define TRILUME_HAS_SSE2 1
#include <emmintrin.h>
#else
#define TRILUME_HAS_SSE2 0
#endif

namespace trilume {

TRILUME_INLINE bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }
TRILUME_INLINE bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Blanks include Ctrl-Z, which DOS tools put at the end of a file.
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

TRILUME_INLINE const char* past_blanks(const char* at) {
  while (is_blank(*at)) ++at;
  return at;
}

/// Skips blanks and byte-order marks, which files that were concatenated have in the middle.
TRILUME_INLINE const char* past_indent(const char* at) {
  at = past_blanks(at);
  while (at[0] == '\xEF' && at[1] == '\xBB' && at[2] == '\xBF') at = past_blanks(at + 3);
  return at;
}

TRILUME_INLINE bool ends_word(char c) { return is_blank(c) || is_line_end(c); }

TRILUME_INLINE const char* past_word(const char* at) {
  while (!ends_word(*at)) ++at;
  return at;
}

/// Appends a run of digits to `whole`, modulo 2^64, and moves past it. Eight bytes must follow the
/// run.
TRILUME_INLINE void take_digits(const char*& at, std::uint64_t& whole) {
#if TRILUME_HAS_SSE2
  // This converts up to eight digits at once in one register (SWAR), with no branch on how many,
  // after Lemire (2021), "Number Parsing at a Gigabyte per Second".
  static constexpr std::uint32_t powers[] = {1,       10,        100,        1000,       10'000,
                                             100'000, 1'000'000, 10'000'000, 100'000'000};
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, at, sizeof(bytes));
  bytes ^= 0x3030303030303030;
  const std::uint64_t others = (bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080;
  const int count = others == 0 ? 8 : __builtin_ctzll(others) / 8;
  bytes = bytes << (32 - 4 * count) << (32 - 4 * count);
  bytes = (bytes * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  bytes = (bytes * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  whole = whole * powers[count] + (bytes * (10000ULL << 32 | 1) >> 32);
  at += count;
#endif
  for (; is_digit(*at); ++at) whole = whole * 10 + static_cast<unsigned char>(*at - '0');
}

#if TRILUME_HAS_SSE2
/// Returns a mask with a bit set for each of 16 bytes that equals `c`.
inline std::uint32_t find_in_16(const char* bytes, char c) {
  return _mm_movemask_epi8(
      _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)), _mm_set1_epi8(c)));
}

/// Returns a mask with a bit set for each of 16 bytes that is from `low` to `high`, both of them
/// ASCII.
inline std::uint32_t find_in_16(const char* bytes, char low, char high) {
  const __m128i text = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
  return _mm_movemask_epi8(
      _mm_andnot_si128(_mm_cmpgt_epi8(_mm_set1_epi8(low), text),
                       _mm_cmpgt_epi8(_mm_set1_epi8(static_cast<char>(high + 1)), text)));
}
#endif

}  // namespace trilume
