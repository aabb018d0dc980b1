#include "trilume/core/color.h"

#include <charconv>

#include "core/text.h"

namespace trilume {

std::optional<InstanceColor> color_from_text(std::string_view text) {
  if (lower_case(text) == "white") return InstanceColor{{1, 1, 1}};
  if (lower_case(text) == "black") return InstanceColor{{0, 0, 0}};
  if (text.starts_with('#')) text.remove_prefix(1);
  std::uint32_t bits = 0;
  if ((text.size() != 6 && text.size() != 8) ||
      std::from_chars(text.begin(), text.end(), bits, 16).ptr != text.end()) {
    return std::nullopt;
  }
  if (text.size() == 6) bits = bits << 8 | 0xFF;
  const auto part = [&](int shift) { return static_cast<float>(bits >> shift & 0xFF) / 255; };
  return InstanceColor{{part(24), part(16), part(8)}, part(0)};
}

std::optional<Vec3f> opaque_color_from_text(std::string_view text) {
  const std::optional<InstanceColor> color = color_from_text(text);
  return color && color->opacity == 1 ? std::optional(color->color) : std::nullopt;
}

}  // namespace trilume
