#include "colors.h"

#include <algorithm>
#include <charconv>

#include "core/words.h"
#include "values.h"

namespace trilume::cli {

std::optional<InstanceColor> to_color(std::string_view text) {
  if (text == "white") return InstanceColor{{1, 1, 1}};
  if (text == "black") return InstanceColor{{0, 0, 0}};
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

float to_float(double number) { return static_cast<float>(std::clamp(number, -1e30, 1e30)); }

Vec3f parse_color(std::string_view text, std::string_view advice) {
  if (text.find(',') != std::string::npos) {
    const Vec3d color = parse_vector(text);
    return {to_float(color.x), to_float(color.y), to_float(color.z)};
  }
  const std::optional<InstanceColor> color = to_color(lower_case(text));
  if (color && color->opacity == 1) return color->color;
  refuse(text, "RRGGBB, white, black or R,G,B from 0 to 1" + std::string(advice));
}

}  // namespace trilume::cli
