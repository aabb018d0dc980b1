#include "support/colors.h"

#include <algorithm>

#include "support/values.h"

namespace trilume::cli {

float to_float(double number) { return static_cast<float>(std::clamp(number, -1e30, 1e30)); }

Vec3f parse_color(std::string_view text, std::string_view advice) {
  if (text.find(',') != std::string::npos) {
    const Vec3d color = parse_vector(text);
    return {to_float(color.x), to_float(color.y), to_float(color.z)};
  }
  if (const std::optional<Vec3f> color = opaque_color_from_text(text)) return *color;
  refuse(text, "RRGGBB, white, black or R,G,B from 0 to 1" + std::string(advice));
}

}  // namespace trilume::cli
