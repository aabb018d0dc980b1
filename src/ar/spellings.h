#pragma once

#include "core/spellings.h"

namespace trilume::ar {

inline const Spellings shadow_names{"plane", "target", "none"};

}  // namespace trilume::ar
