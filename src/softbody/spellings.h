#pragma once

// How scene files, the command and Python write a world's choices.

#include <array>
#include <optional>
#include <string_view>

#include "core/spellings.h"

namespace trilume::softbody {

inline const Spellings integrator_names{"verlet", "euler", "rk4", "implicit"};
inline const Spellings law_names{"neo_hookean", "stvk"};
inline const Spellings surface_names{"auto", "mesh", "rebuilt", "surfels"};

/// From one or more of the letters x, y and z.
std::optional<std::array<bool, 3>> parse_axes(std::string_view text);

}  // namespace trilume::softbody
