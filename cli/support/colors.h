#pragma once

// Colours as options give them.

#include <string_view>

#include "render/color_text.h"

namespace trilume::cli {

/// Opaque, as text or as R,G,B. Throws UsageError, which ends with the advice.
Vec3f parse_color(std::string_view text, std::string_view advice = "");

/// Saturates, so that the library's checks can refuse what float32 cannot hold.
float to_float(double number);

}  // namespace trilume::cli
