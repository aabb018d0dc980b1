#pragma once

#include <optional>
#include <string_view>

#include "trilume/core/vec.h"

namespace trilume {

/// An sRGB colour and its opacity. All four numbers run from 0 to 1.
struct InstanceColor {
  Vec3f color{};
  float opacity = 1;
};

/// Reads a colour as scene files, the command and Python write it: RRGGBB, or RRGGBBAA where AA is
/// the opacity, with or without a '#'; or "white" or "black".
std::optional<InstanceColor> color_from_text(std::string_view text);

/// The same, but it gives nothing for a colour that is not opaque.
std::optional<Vec3f> opaque_color_from_text(std::string_view text);

}  // namespace trilume
