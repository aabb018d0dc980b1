#pragma once

// Colours as options give them.

#include <optional>
#include <string_view>

#include "trilume/render/render.h"

namespace trilume::cli {

/// RRGGBB or RRGGBBAA, with or without a '#'; or white or black.
std::optional<InstanceColor> to_color(std::string_view text);

/// One of those that is opaque, or R,G,B. Throws UsageError, which ends with the advice.
Vec3f parse_color(std::string_view text, std::string_view advice = "");

/// Saturates, so that the library's checks can refuse what float32 cannot hold.
float to_float(double number);

}  // namespace trilume::cli
