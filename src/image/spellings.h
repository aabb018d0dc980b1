#pragma once

#include "core/spellings.h"

namespace trilume {

inline const Spellings border_names{"reflect", "replicate", "constant", "wrap", "ignore"};

}  // namespace trilume
