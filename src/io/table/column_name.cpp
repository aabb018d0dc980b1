#include "io/table/column_name.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.h"
#include "io/table/units.h"
#include "io/text/characters.h"
#include "io/text/spelling.h"

namespace trilume {
namespace {

constexpr std::size_t longest_suffix = 24;

bool parts_words(char c) { return std::string_view(" \t_-.:,#").find(c) != std::string_view::npos; }

/// Whether a capital starts a word at `at`, as in "eventID" and "PMTChannel".
bool starts_camel_word(std::string_view text, std::size_t at) {
  const auto is_small = [&](std::size_t i) {
    return i < text.size() && text[i] >= 'a' && text[i] <= 'z';
  };
  return at > 0 && to_lower(text[at]) != text[at] && (is_small(at - 1) || is_small(at + 1));
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_gap = parts_words(text[at]) && !(at == 0 && text[at] == '-');
    if ((is_gap || starts_camel_word(text, at)) && !words.back().empty()) words.emplace_back();
    if (!is_gap) words.back() += to_lower(text[at]);
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string without_wrapping(std::string_view text) {
  for (const std::string_view wrapping : {"\xEF\xBB\xBF", "'"}) {
    if (text.starts_with(wrapping) && text.ends_with(wrapping) && text.size() > wrapping.size())
      text.remove_suffix(wrapping.size());
    if (text.starts_with(wrapping)) text.remove_prefix(wrapping.size());
  }
  std::string plain(text);
  for (std::size_t at = 0; (at = plain.find("\u00A0", at)) != std::string::npos;)
    plain.replace(at, 2, " ");
  return std::string(trimmed(plain));
}

/// Removes what brackets or a slash set apart from `label`, and returns it. Of several brackets,
/// the one that holds a known unit counts.
std::string take_marked_unit(std::string& label) {
  const std::size_t mark = label.find_first_of("([{</*", label.starts_with('<') ? 1 : 0);
  if (mark == std::string::npos) return {};
  const std::string rest = label.substr(mark);
  if (rest[0] == '*' && !find_unit(rest.substr(1))) return {};
  label.resize(mark);
  if (rest[0] == '/' || rest[0] == '*') {
    const bool is_inverse = label == "1" || label.ends_with(" 1") || label.ends_with("_1");
    if (is_inverse) label.pop_back();
    std::string_view unit = trimmed(std::string_view(rest).substr(1));
    if (unit.size() > 2 && (unit[0] == '(' || unit[0] == '['))
      unit = unit.substr(1, unit.size() - 2);
    return (is_inverse ? "1/" : "") + std::string(unit);
  }
  std::string unit;
  for (std::size_t open = 0; open != std::string::npos && !find_unit(unit);) {
    const std::size_t close = rest.find(")]}>"[std::string_view("([{<").find(rest[open])], open);
    unit = trimmed(std::string_view(rest).substr(open + 1, close - open - 1));
    // The number in "rvec[0]" is an index.
    if (open == 0 && unit.size() == 1 && is_digit(unit[0]) && !label.ends_with(' '))
      label += std::exchange(unit, {});
    open = rest.find_first_of("([{<", close);
  }
  return unit;
}

/// Removes the longest run of last words that is a unit from `label`, and returns it.
std::string take_suffix(std::string& label) {
  for (std::size_t at = label.size() - std::min(label.size(), longest_suffix); at < label.size();
       ++at) {
    if (at > 0 && !parts_words(label[at - 1]) && !starts_camel_word(label, at)) continue;
    std::string suffix = label.substr(at);
    std::ranges::replace(suffix, '_', ' ');
    if (parts_words(suffix[0]) || !is_bare_unit(suffix)) continue;
    // In "length at 400 nm", the unit is the number's.
    const std::string_view before = trimmed(std::string_view(label).substr(0, at));
    if (before.size() < at && !before.empty() && is_digit(before.back()) &&
        is_digit(before[before.find_last_of(' ') + 1]))
      return {};
    label.resize(at);
    return suffix;
  }
  return {};
}

/// Removes a length or an energy from among the words, as in "x_cm_local", and returns it.
std::string take_inner_unit(std::vector<std::string>& words) {
  for (std::size_t k = 1; k + 1 < words.size(); ++k) {
    const std::optional<Unit> unit = is_bare_unit(words[k]) ? find_unit(words[k]) : std::nullopt;
    if (!unit || (unit->dimension != Dimension::length && unit->dimension != Dimension::energy) ||
        words[k] == "in" || words[k] == "pm" || is_digit(words[k - 1][0]))
      continue;
    std::string found = std::move(words[k]);
    words.erase(words.begin() + static_cast<std::ptrdiff_t>(k));
    return found;
  }
  return {};
}

std::string joined_words(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += word;
  return text;
}

}  // namespace

ColumnName::ColumnName(std::string_view text) {
  std::string label = without_wrapping(text);
  unit = take_marked_unit(label);
  if (unit == "-") unit.clear();
  if (std::erase(label, '%') > 0) unit = "%";
  while (!label.empty() && parts_words(label.back())) label.pop_back();
  key = joined_words(words_of(label));
  if (!find_unit(unit)) {
    if (std::string suffix = take_suffix(label); !suffix.empty()) unit = std::move(suffix);
  }
  words = words_of(label);
  if (unit.empty()) unit = take_inner_unit(words);
  stem = joined_words(words);
}

char ColumnName::axis() const {
  if (words.empty()) return 0;
  const auto is_axis = [](char c) { return c >= 'x' && c <= 'z'; };
  for (const std::string& word : {words.back(), words.front()}) {
    if (word.size() == 1 && is_axis(word[0])) return word[0];
  }
  if (stem.size() != 2 || is_axis(stem[0]) == is_axis(stem[1])) return 0;
  return stem[is_axis(stem[0]) ? 0 : 1];
}

bool is_bare_unit(std::string_view word) {
  // These mean other things more often, as in t_min and x_1.
  constexpr auto ambiguous = std::to_array<std::string_view>({"min", "1", "a", "aa", "h", "j"});
  // These have no conversion, but must not be taken for a part of the name and dropped.
  constexpr auto foreign = std::to_array<std::string_view>(
      {"mil",    "mils", "thou",   "mi",   "mile", "miles", "furlong", "furlongs",
       "fm",     "pc",   "parsec", "bohr", "grad", "gon",   "turns",   "arcmin",
       "arcsec", "hz",   "ghz",    "thz",  "erg",  "db"});
  const std::string plain = lower_case(word);
  return std::ranges::count(foreign, plain) > 0 ||
         (std::ranges::count(ambiguous, plain) == 0 && find_unit(word));
}

bool is_misspelling(std::string_view stem, std::string_view other) {
  if (stem.empty() || other.size() < 2 || stem[0] != other[0]) return false;
  if (other.size() < 4) {
    std::string single(stem);
    single.erase(std::unique(single.begin(), single.end()), single.end());
    return single == other;
  }
  return is_within_edits(stem, other, other.size() < 9 ? 1 : 2);
}

}  // namespace trilume
