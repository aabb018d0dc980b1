#pragma once

// Tokenises a line of CSV or the like. The line must end in a line end and eight more bytes.

#include "io/text/scalars.h"

namespace trilume {

/// The delimiter that stands for any run of blanks.
constexpr char blanks_delimiter = ' ';

/// Whether text starts with Unicode's minus sign, or the en dash that word processors put for it.
TRILUME_INLINE bool is_typeset_minus(const char* at) {
  return at[0] == '\xE2' &&
         ((at[1] == '\x88' && at[2] == '\x92') || (at[1] == '\x80' && at[2] == '\x93'));
}

/// Moves past the first of the `words`, which bars part, that the text starts with as a whole word.
TRILUME_INLINE bool skip_any_word(const char*& at, const char* words) {
  while (*words != '\0') {
    const char* end = at;
    for (; *words != '|' && *words != '\0' && to_lower(*end) == *words; ++words) ++end;
    if ((*words == '|' || *words == '\0') && !(to_lower(*end) >= 'a' && to_lower(*end) <= 'z')) {
      at = end;
      return true;
    }
    while (*words != '\0' && *words != '|') ++words;
    if (*words == '|') ++words;
  }
  return false;
}

namespace detail {

struct TypesetNumber {
  /// Where the number ends, or null if there is none.
  const char* end;
  double value;
  char separator;
};

/// Reads a number that has typeset minus signs, from a copy with plain ones.
TRILUME_NOINLINE TypesetNumber read_typeset_number(const char* text, ScalarType target,
                                                   bool decimal_comma) {
  constexpr int most_characters = 48;
  char plain[most_characters + 16] = {};
  const char* at = text;
  for (int k = 0; k < most_characters && !ends_word(*at); ++k) {
    plain[k] = is_typeset_minus(at) ? '-' : *at;
    at += is_typeset_minus(at) ? 3 : 1;
  }
  TypesetNumber number{text, 0, 0};
  at = plain;
  if (!read_number(at, target, decimal_comma, number.value, number.separator)) return {};
  for (; at > plain; --at) number.end += is_typeset_minus(number.end) ? 3 : 1;
  return number;
}

/// Whether a field that starts with # is a spreadsheet's error, such as #N/A or #DIV/0!.
TRILUME_NOINLINE bool is_error_cell(const char* mark, char delimiter) {
  const char* at = mark + 1;
  if (skip_any_word(at, "n/a|div/0!|value!|ref!|num!|name?|null!|spill!")) return true;
  // Other languages have words of their own, such as #NV and #WERT!.
  if (skip_any_word(at, "nv|n/d|n/b")) return *at == delimiter || is_line_end(*at);
  while (*at >= 'A' && *at <= 'Z') ++at;
  return at > mark + 2 && (*at == '!' || *at == '?') && at[1] == delimiter &&
         delimiter != blanks_delimiter;
}

}  // namespace detail

class FieldCursor {
 public:
  TRILUME_INLINE FieldCursor(const char* line, char delimiter) : at_(line), delimiter_(delimiter) {
    // Files that were concatenated have byte-order marks in the middle.
    if (line[0] == '\xEF' && line[1] == '\xBB' && line[2] == '\xBF') at_ += 3;
    skip_padding();
  }

  TRILUME_INLINE const char* at() const { return at_; }
  TRILUME_INLINE char delimiter() const { return delimiter_; }
  TRILUME_INLINE bool at_line_end() const { return is_line_end(*at_); }
  TRILUME_INLINE bool starts_number() const { return is_digit(*at_) || *at_ == '-'; }

  /// A line of empty fields, or a comment, is not a row. Spreadsheets write errors as "#N/A".
  TRILUME_INLINE bool is_row() const {
    if (starts_number()) return true;
    if (at_[0] == '/' && at_[1] == '/') return false;
    if (*at_ == '#') return detail::is_error_cell(at_, delimiter_);
    return !only_empty_fields();
  }

  /// Whether the line is one whole number, as that before each scan of a PTS file is.
  TRILUME_INLINE bool is_count() const {
    const char* at = at_;
    while (is_digit(*at)) ++at;
    if (at == at_) return false;
    while (*at == delimiter_ || is_blank(*at)) ++at;
    return is_line_end(*at);
  }

  TRILUME_INLINE bool only_empty_fields() const {
    const char* at = at_;
    while (*at == delimiter_ || *at == '"' || is_blank(*at)) ++at;
    return is_line_end(*at);
  }

  TRILUME_INLINE bool field_is_empty() const {
    return at_line_end() || *at_ == delimiter_ || (at_[0] == '"' && at_[1] == '"');
  }

  /// If the field is one number, reads it and moves to the next field. A `Plain` number has no
  /// typeset minus sign. `watch` is that of `read_number`.
  template <bool Plain = false>
  TRILUME_INLINE bool take_number(ScalarType target, double& value, char& separator,
                                  std::uint32_t* watch = nullptr) {
    const bool quoted = *at_ == '"';
    const char* at = quoted ? past_blanks(at_ + 1) : at_;
    const bool decimal_comma = quoted || delimiter_ != ',';
    if (!read_number(at, target, decimal_comma, value, separator, watch)) {
      if (Plain || field_is_empty()) return false;
      const detail::TypesetNumber number = detail::read_typeset_number(at, target, decimal_comma);
      if (number.end == nullptr) return false;
      if (watch != nullptr) atomic_max(*watch, 1);
      at = number.end;
      value = number.value;
      separator = number.separator;
    }
    if (quoted) {
      at = past_blanks(at);
      if (*at++ != '"') return false;
    }
    return end_field(at);
  }

  /// If the field is a word such as True or no, reads it as 1 or 0 and moves to the next field.
  TRILUME_INLINE bool take_flag(double& value) {
    const bool quoted = *at_ == '"';
    const char* at = quoted ? at_ + 1 : at_;
    value = skip_any_word(at, "true|yes|t|y|wahr|vrai") ? 1 : 0;
    if (value == 0 && !skip_any_word(at, "false|no|f|n|falsch|faux")) return false;
    return quoted ? *at == '"' && end_field(at + 1) : end_field(at);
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

namespace detail {

/// Whether a field is a label such as "Total", "Sum:", "Total of 9" or a subtotal's "North Total".
TRILUME_NOINLINE bool is_totals_label(const char* at, char delimiter) {
  const auto ends_label = [delimiter](char c) {
    return c == delimiter || c == '"' || is_line_end(c) ||
           (delimiter == blanks_delimiter && is_blank(c));
  };
  if (*at == '"') ++at;
  const char* last_word = at;
  const char* end = at;
  for (; !ends_label(*end); ++end) {
    if (*end == ' ' && !ends_label(end[1])) last_word = end + 1;
  }
  // A surveyor's "P12" and "Sum 2" are points, and so is "Total station".
  if (end == at || is_digit(end[-1])) return false;
  if (last_word > at && skip_any_word(last_word, "total|totals|ergebnis")) return true;
  return skip_any_word(at,
                       "total|totals|subtotal|sub-total|grand total|sum|sums|summe|gesamt|"
                       "gesamtsumme|gesamtergebnis|somme|suma|somma|totale|totaal|\u03A3|\u2211|"
                       "\u5408\u8BA1|\u5408\u8A08|\u0418\u0442\u043E\u0433\u043E") &&
         *at != '_' && *at != '-' && !skip_word(at, " station");
}

}  // namespace detail

/// Tells rows of totals by their labels.
struct TotalsRule {
  /// A label is a row's first text, or is in this field. With -1, no row holds totals.
  int label_field = -1;

  TRILUME_INLINE bool matches(FieldCursor row) const {
    if (label_field < 0) return false;
    if (!row.starts_number()) {
      const char* at = row.at();
      while (*at == row.delimiter()) ++at;
      if (detail::is_totals_label(at, row.delimiter())) return true;
    }
    for (int field = 0; field < label_field; ++field) {
      if (!row.skip_field()) return false;
    }
    return label_field > 0 && detail::is_totals_label(row.at(), row.delimiter());
  }
};

}  // namespace trilume
