#pragma once

// The grammar of one name in a table's header.

#include <string>
#include <string_view>
#include <vector>

namespace trilume {

/// A name, split into its words and its unit. The unit may be written as in "x [cm]", "x (cm)",
/// "x/cm", "x_cm", "x cm" or "x in cm".
struct ColumnName {
  explicit ColumnName(std::string_view text);

  /// The words before the unit, in lower case. Blanks, punctuation and capitals part them.
  std::vector<std::string> words;
  /// The words joined, so that "eventID", "event_id" and "Event ID" have one stem.
  std::string stem;
  /// The stem, followed by the unit if that is a suffix.
  std::string key;
  /// The unit as it is spelt, which in brackets or after a slash may be any text.
  std::string unit;

  /// Whether the unit is only a last word, which may instead be part of the name.
  bool has_suffix() const { return key != stem; }
  /// Returns 'x', 'y' or 'z' for a name such as "x", "pmt_x" or "cx", and otherwise 0.
  char axis() const;
};

/// Whether a word that stands alone, with no brackets round it, is taken for a unit.
bool is_bare_unit(std::string_view word);

/// Whether `stem` looks like a misspelling of `other`.
bool is_misspelling(std::string_view stem, std::string_view other);

}  // namespace trilume
