#include "trilume/io/numbered_name.h"

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume {
namespace {

/// Whether the text starts with a digit or a Latin letter, as what follows the "%d" of "50%done",
/// of "5%détail" or of a URL's "%d0%b0" does. Other scripts set no blank between number and word.
bool continues_word(std::string_view text) {
  if (text.empty()) return false;
  const auto c = static_cast<unsigned char>(text[0]);
  const bool starts_accented_letter = c >= 0xC3 && c <= 0xC9;
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         starts_accented_letter;
}

}  // namespace

std::optional<NumberedName> NumberedName::parse(const std::filesystem::path& path) {
  const std::string& text = path.native();
  std::optional<NumberedName> name;
  for (std::size_t at = text.rfind('/') + 1; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    const bool is_padded = rest.size() >= 4 && rest.starts_with("%0") && rest[2] >= '1' &&
                           rest[2] <= '9' && rest[3] == 'd';
    if (!is_padded && (!rest.starts_with("%d") || continues_word(rest.substr(2)))) continue;
    if (name) throw ArgumentError(fmt::format("{} has two places for a number", excerpt(text)));
    name = NumberedName();
    name->before_ = text.substr(0, at);
    name->digits_ = is_padded ? rest[2] - '0' : 1;
    name->after_ = rest.substr(is_padded ? 4 : 2);
  }
  return name;
}

std::filesystem::path NumberedName::with(Index number) const {
  return fmt::format("{}{:0{}}{}", before_, number, digits_, after_);
}

}  // namespace trilume
