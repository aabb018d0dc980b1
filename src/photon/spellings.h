#pragma once

#include "core/spellings.h"

namespace trilume::photon {

inline const Spellings first_scatter_names{"free", "force", "forbid"};
inline const Spellings velocity_names{"group", "phase"};
inline const Spellings detect_per_names{"absorbed", "incident"};

}  // namespace trilume::photon
