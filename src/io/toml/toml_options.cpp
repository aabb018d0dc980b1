#include "io/toml/toml_options.h"

#include <fmt/format.h>

#include "trilume/core/color.h"

namespace trilume {

Vec3f color_from_toml(const TomlValue& value) {
  constexpr std::string_view wanted = "three numbers from 0 to 1, or text such as \"#e07a5f\"";
  if (value.is_list()) {
    const Vec3d color = value.vector();
    if (max_component(color) > 1 || max_component(-color) > 0)
      value.refuse(fmt::format("{} must be {}, not [{}, {}, {}]", value.key(), wanted, color.x,
                               color.y, color.z));
    return cast<float>(color);
  }
  const std::optional<Vec3f> color =
      value.is_text() ? opaque_color_from_text(value.text()) : std::nullopt;
  if (!color) value.refuse_as_not(wanted);
  return *color;
}

}  // namespace trilume
