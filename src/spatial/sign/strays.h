#pragma once

#include <cstdint>
#include <vector>

#include "spatial/sign/patches.h"

namespace trilume {

/// Returns the triangles that have one wrong corner. Such a triangle hangs by one edge from the rim
/// of the hole that it should fill, and can reach through any other shell. `sides` are ordered as
/// in `Patches`, and belong to a mesh of this many triangles and positions.
std::vector<std::uint32_t> find_stray_triangles(const std::vector<LooseSide>& sides,
                                                Index triangles, Index positions);

}  // namespace trilume
