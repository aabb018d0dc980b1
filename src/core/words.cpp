#include <algorithm>
#include <numeric>

#include "core/text.h"

namespace trilume {
namespace {

constexpr std::string_view blanks = " \t\v\f";

/// The Levenshtein distance, except that it is at most 2 when one word contains the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  constexpr auto nowhere = std::string_view::npos;
  const bool holds =
      std::min(a.size(), b.size()) > 2 && (a.find(b) != nowhere || b.find(a) != nowhere);
  return holds ? std::min<std::size_t>(row.back(), 2) : row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text = trimmed(text.substr(word.size()));
  return word;
}

std::string describe_unknown(std::string_view kind, std::string_view name,
                             const std::vector<std::string_view>& known) {
  constexpr std::size_t longest = 100;
  const std::string plain = lower_case(name.substr(0, longest));
  const auto nearest = std::ranges::min_element(known, {}, [&](std::string_view other) {
    return edit_distance(plain, lower_case(other.substr(0, longest)));
  });
  return "unknown " + std::string(kind) + " " + excerpt(name) +
         (nearest == known.end() ? "; none is defined" : "; the nearest is " + excerpt(*nearest));
}

}  // namespace trilume
