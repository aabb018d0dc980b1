#include "softbody/spellings.h"

namespace trilume::softbody {

std::optional<std::array<bool, 3>> parse_axes(std::string_view text) {
  if (text.empty() || text.find_first_not_of("xyz") != std::string_view::npos) return std::nullopt;
  const auto has = [&](char axis) { return text.find(axis) != std::string_view::npos; };
  return std::array{has('x'), has('y'), has('z')};
}

}  // namespace trilume::softbody
