#pragma once

// Tokenises a line of CSV or the like. The line must end in a line end and eight more bytes.

#include "io/text/scalars.h"

namespace trilume {

/// The delimiter that stands for any run of blanks.
constexpr char blanks_delimiter = ' ';

class FieldCursor {
 public:
  TRILUME_INLINE FieldCursor(const char* line, char delimiter) : at_(line), delimiter_(delimiter) {
    // Files that were concatenated have byte-order marks in the middle.
    if (line[0] == '\xEF' && line[1] == '\xBB' && line[2] == '\xBF') at_ += 3;
    skip_padding();
  }

  TRILUME_INLINE const char* at() const { return at_; }
  TRILUME_INLINE bool at_line_end() const { return is_line_end(*at_); }

  /// A line of empty fields, or a comment, is not a row. Spreadsheets write errors as "#N/A".
  TRILUME_INLINE bool is_row() const {
    if (is_digit(*at_) || *at_ == '-') return true;
    if (at_[0] == '/' && at_[1] == '/') return false;
    if (*at_ == '#') {
      const char* word = at_ + 1;
      return skip_word(word, "n/a") || skip_word(word, "div/0!") || skip_word(word, "value!") ||
             skip_word(word, "ref!") || skip_word(word, "num!") || skip_word(word, "name?");
    }
    return !only_empty_fields();
  }

  TRILUME_INLINE bool only_empty_fields() const {
    const char* at = at_;
    while (*at == delimiter_ || *at == '"' || is_blank(*at)) ++at;
    return is_line_end(*at);
  }

  TRILUME_INLINE bool field_is_empty() const {
    return at_line_end() || *at_ == delimiter_ || (at_[0] == '"' && at_[1] == '"');
  }

  /// If the field is one number, reads it and moves to the next field.
  TRILUME_INLINE bool take_number(ScalarType target, double& value, char& separator) {
    const bool quoted = *at_ == '"';
    const char* at = quoted ? past_blanks(at_ + 1) : at_;
    if (!read_number(at, target, quoted || delimiter_ != ',', value, separator)) return false;
    if (quoted) {
      at = past_blanks(at);
      if (*at++ != '"') return false;
    }
    return end_field(at);
  }

  /// Moves to the next field, whatever this one holds. Returns false for a quote that its line does
  /// not close.
  TRILUME_INLINE bool skip_field() {
    const char* at = at_;
    // A doubled quote reads as two quoted runs.
    while (*at == '"') {
      for (++at; *at != '"'; ++at) {
        if (is_line_end(*at)) return false;
      }
      ++at;
    }
    while (!is_line_end(*at) &&
           (delimiter_ == blanks_delimiter ? !is_blank(*at) : *at != delimiter_))
      ++at;
    return end_field(at);
  }

 private:
  TRILUME_INLINE bool is_padding(char c) const {
    return is_blank(c) && (c != delimiter_ || c == ' ');
  }
  TRILUME_INLINE void skip_padding() {
    while (is_padding(*at_)) ++at_;
  }

  TRILUME_INLINE bool end_field(const char* at) {
    if (delimiter_ == blanks_delimiter) {
      if (!ends_word(*at)) return false;
    } else {
      while (is_padding(*at)) ++at;
      if (*at != delimiter_ && !is_line_end(*at)) return false;
      if (*at == delimiter_) ++at;
    }
    at_ = at;
    skip_padding();
    return true;
  }

  const char* at_;
  char delimiter_;
};

}  // namespace trilume
