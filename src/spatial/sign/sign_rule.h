#pragma once

#include "trilume/mesh/check.h"
#include "trilume/spatial/distance.h"

#include "spatial/point/point_batch.h"

namespace trilume {

/// Returns the rule that `choose_sign_rule` would give for one mesh.
SignRule sign_rule_for(const MeshCheck& check);

/// Writes 1 for each point that is inside, and 0 for the others. The rule is not `automatic`.
void find_inside(Context& context, const Scene& scene, const PointBatch& batch, SignRule rule,
                 Span<std::uint8_t> inside);

}  // namespace trilume
