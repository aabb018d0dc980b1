#pragma once

#include <string_view>

namespace trilume {

/// The library's version, as "major.minor.patch".
std::string_view version();

}  // namespace trilume
