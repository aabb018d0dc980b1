#include "core/text.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace trilume {
namespace {

/// Returns the length in bytes of the character that starts `text`, or 0 for a control character or
/// bad UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const unsigned lead = byte(0);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  unsigned code = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80) return 0;
    code = code << 6 | (byte(i) & 0x3FU);
  }
  const unsigned least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least && code <= 0x10FFFF && !surrogate ? length : 0;
}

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

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

std::string at_line(const std::filesystem::path& file, Index line, std::string_view cause) {
  return fmt::format("{}{}: {}", printable(file.native()), line > 0 ? fmt::format(":{}", line) : "",
                     cause);
}

std::string counted(Index count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (Index i = std::ssize(digits) - 3; i > 0; i -= 3) digits.insert(i, 1, ',');
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string describe_bytes(std::size_t bytes) {
  if (bytes < 1000) return fmt::format("{} bytes", bytes);
  double amount = static_cast<double>(bytes) / 1000;
  for (const char* unit : {"kB", "MB", "GB"}) {
    if (amount < 999.5) return fmt::format("{:.3g} {}", amount, unit);
    amount /= 1000;
  }
  return fmt::format("{:.1f} TB", amount);
}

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
