#pragma once

#include "core/spellings.h"

namespace trilume {

inline const Spellings sign_rule_names{"auto", "crossings", "winding", "visibility"};

}  // namespace trilume
