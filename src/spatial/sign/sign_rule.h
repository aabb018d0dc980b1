#pragma once

#include "trilume/spatial/distance.h"

#include "spatial/point/point_batch.h"

namespace trilume {

/// Writes 1 for each point that is inside, and 0 for the others. The rule is not `automatic`.
void find_inside(Context& context, const Scene& scene, const PointBatch& batch, SignRule rule,
                 Span<std::uint8_t> inside);

}  // namespace trilume
