#pragma once

// How scene files, the command and Python write a world's choices.

#include <array>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "trilume/core/vec.h"

namespace trilume::softbody {

/// In the order of an enumeration's values.
using Spellings = std::initializer_list<std::string_view>;

inline const Spellings integrator_names{"verlet", "euler", "rk4", "implicit"};
inline const Spellings law_names{"neo_hookean", "stvk"};
inline const Spellings surface_names{"automatic", "mesh", "rebuilt", "surfels"};

template <class Enum>
std::string_view spelling_of(Enum value, Spellings names) {
  return names.begin()[static_cast<int>(value)];
}

/// From text such as "#e07a5f".
std::optional<Vec3f> parse_color(std::string_view text);

/// From one or more of the letters x, y and z.
std::optional<std::array<bool, 3>> parse_axes(std::string_view text);

}  // namespace trilume::softbody
