#include "softbody/spellings.h"

#include <charconv>
#include <cstdint>

namespace trilume::softbody {

std::optional<Vec3f> parse_color(std::string_view text) {
  if (text.size() != 7 || text[0] != '#') return std::nullopt;
  const char* end = text.data() + text.size();
  std::uint32_t bits = 0;
  if (std::from_chars(text.data() + 1, end, bits, 16).ptr != end) return std::nullopt;
  const auto channel = [&](int shift) { return static_cast<float>(bits >> shift & 255) / 255; };
  return Vec3f{channel(16), channel(8), channel(0)};
}

std::optional<std::array<bool, 3>> parse_axes(std::string_view text) {
  if (text.empty() || text.find_first_not_of("xyz") != std::string_view::npos) return std::nullopt;
  const auto has = [&](char axis) { return text.find(axis) != std::string_view::npos; };
  return std::array{has('x'), has('y'), has('z')};
}

}  // namespace trilume::softbody
