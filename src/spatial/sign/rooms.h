#pragma once

#include <cstdint>
#include <vector>

#include "spatial/sign/shells.h"

namespace trilume {

/// Returns whether each shell looks like a room: it is wide open, and its faces look at the air in
/// it. `hosts` has each shell's host, or `no_shell`.
std::vector<bool> find_rooms(Context& context, const Mesh& mesh, const Shells& found,
                             const std::vector<std::int32_t>& hosts);

}  // namespace trilume
