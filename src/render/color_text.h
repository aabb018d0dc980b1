#pragma once

// How scene files, the command and Python write a colour as text.

#include <optional>
#include <string_view>

#include "trilume/render/render.h"

namespace trilume {

/// RRGGBB, or RRGGBBAA where AA is opacity, with or without a '#'; or white or black.
std::optional<InstanceColor> color_from_text(std::string_view text);

/// Those of them that are opaque.
std::optional<Vec3f> opaque_color_from_text(std::string_view text);

}  // namespace trilume
