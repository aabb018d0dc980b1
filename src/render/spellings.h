#pragma once

#include "core/spellings.h"

namespace trilume {

inline const Spellings shading_names{"studio", "headlight", "unlit"};

}  // namespace trilume
