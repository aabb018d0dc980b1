#pragma once

// Tokenises an OBJ line into its keyword and fields. The text is a padded window (see
// "io/text/text_windows.h").

#include <cstdint>

#include "io/text/characters.h"

namespace trilume {

/// It takes 32 bits, so that an `ObjStatement` has no padding for compute-sanitizer to report.
enum class ObjKeyword : std::uint32_t {
  position,
  uv,
  normal,
  face,
  line,
  point,
  // These five are followed by text, which the host reads.
  object,
  group,
  smoothing,
  material,
  library,
  /// A blank line, a comment, or the rest of the line above.
  none,
  unknown,
};

TRILUME_INLINE bool takes_text(ObjKeyword keyword) {
  return keyword >= ObjKeyword::object && keyword <= ObjKeyword::library;
}

TRILUME_INLINE bool is_final_backslash(const char* at) {
  return *at == '\\' && is_line_end(*past_blanks(at + 1));
}

TRILUME_INLINE bool ends_field(const char* at) {
  const char c = *at;
  return c == ' ' || is_line_end(c) || is_blank(c) || c == '#' || is_final_backslash(at);
}

/// Reads the word that starts a line, and moves past it unless it is unknown.
TRILUME_INLINE ObjKeyword read_keyword(const char*& text) {
  const char* at = text + 1;
  ObjKeyword keyword = ObjKeyword::unknown;
  const char first = to_lower(*text);
  if (first == 'v') {
    const char second = to_lower(*at);
    keyword = second == 't'   ? ObjKeyword::uv
              : second == 'n' ? ObjKeyword::normal
                              : ObjKeyword::position;
    if (keyword != ObjKeyword::position) ++at;
  } else if (first == 'f') {
    keyword = ObjKeyword::face;
  } else if (first == '#' || is_line_end(first)) {
    return ObjKeyword::none;
  } else if (first == 'l' || first == 'p') {
    keyword = first == 'l' ? ObjKeyword::line : ObjKeyword::point;
  } else if (first == 'o' || first == 'g' || first == 's') {
    keyword = first == 'o'   ? ObjKeyword::object
              : first == 'g' ? ObjKeyword::group
                             : ObjKeyword::smoothing;
  } else if (first == 'u' && skip_word(at, "semtl")) {
    keyword = ObjKeyword::material;
  } else if (first == 'm' && skip_word(at, "tllib")) {
    keyword = ObjKeyword::library;
  }
  if (keyword == ObjKeyword::unknown || !ends_field(at)) return ObjKeyword::unknown;
  text = at;
  return keyword;
}

/// A line that ends in a backslash goes on in the next, unless that one starts with a keyword.
/// Windows paths end in backslashes, and must not swallow a vertex.
TRILUME_NOINLINE const char* continuation_after(const char* backslash) {
  const char* end = past_blanks(backslash + 1);
  const char* next = past_indent(end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1));
  const char* word = next;
  return read_keyword(word) < ObjKeyword::none ? nullptr : next;
}

TRILUME_INLINE bool follows_backslash(const char* window, const char* line) {
  if (line == window) return false;
  const char* end = line - 1;
  if (end > window && end[0] == '\n' && end[-1] == '\r') --end;
  while (end > window && is_blank(end[-1])) --end;
  if (end == window || end[-1] != '\\') return false;
  // A comment ends with its line.
  while (end > window && !is_line_end(end[-1]) && end[-1] != '#') --end;
  return end == window || end[-1] != '#';
}

/// A place in a statement.
struct ObjCursor {
  const char* at;
  /// The line, counted from 0 in the window.
  std::uint32_t line;

  /// Reads the keyword, when the cursor is at the start of a line.
  TRILUME_INLINE ObjKeyword start(const char* window) {
    const char* line_start = at;
    at = past_indent(at);
    const ObjKeyword keyword = read_keyword(at);
    const bool continues = keyword == ObjKeyword::unknown && follows_backslash(window, line_start);
    return continues ? ObjKeyword::none : keyword;
  }

  /// Moves to the next field. Returns false at the end of the statement.
  TRILUME_INLINE bool next_field() {
    at = past_blanks(at);
    while (is_final_backslash(at)) {
      const char* next = continuation_after(at);
      if (next == nullptr) return false;
      at = next;
      ++line;
    }
    return !is_line_end(*at) && *at != '#';
  }

  TRILUME_INLINE std::uint32_t count_fields() {
    std::uint32_t count = 0;
#if TRILUME_HAS_SSE2
    if (count_plain_fields(count)) return count;
    count = 0;
#endif
    for (; next_field(); ++count) {
      do {
        ++at;
      } while ((*at >= '-' && *at <= '9') || !ends_field(at));
    }
    return count;
  }

#if TRILUME_HAS_SSE2
  /// Counts fields sixteen bytes at a time, for a line of nothing but spaces, digits, '-' and '/'.
  bool count_plain_fields(std::uint32_t& count) const {
    std::uint32_t previous_space = 0;
    for (const char* block = at;; block += 16) {
      const std::uint32_t spaces = find_in_16(block, ' ');
      const std::uint32_t in_fields = find_in_16(block, '-', '9');
      const int plain = lowest_bit(~(spaces | in_fields));
      count += count_bits(in_fields & (spaces << 1 | previous_space) & ((1U << plain) - 1));
      if (plain < 16) return is_line_end(block[plain]);
      previous_space = spaces >> 15;
    }
  }
#endif

  /// Returns the length of the rest of the statement, with its comment and its continuations.
  TRILUME_INLINE std::uint32_t rest_length() const {
    const char* end = at;
    while (!is_line_end(*end)) {
      const char* next = is_final_backslash(end) ? continuation_after(end) : nullptr;
      end = next != nullptr ? next : end + 1;
    }
    return static_cast<std::uint32_t>(end - at);
  }
};

}  // namespace trilume
