#pragma once

#include "spatial/scene_parts.h"

namespace trilume {

/// Returns the area of all instances, whose transforms may be singular.
double placed_area(Context& context, const SceneParts& parts);

}  // namespace trilume
