#include "trilume/io/numbered_name.h"

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume {

std::optional<NumberedName> NumberedName::parse(const std::filesystem::path& path) {
  const std::string& text = path.native();
  std::optional<NumberedName> name;
  for (std::size_t at = text.rfind('/') + 1; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    const bool is_padded = rest.size() >= 4 && rest.starts_with("%0") && rest[2] >= '1' &&
                           rest[2] <= '9' && rest[3] == 'd';
    if (!is_padded && !rest.starts_with("%d")) continue;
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
