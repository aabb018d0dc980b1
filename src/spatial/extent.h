#pragma once

#include "trilume/spatial/scene.h"

namespace trilume {

/// The scene's support function: the largest dot product of `direction` with a point of the scene,
/// relative to the scene's origin, or minus infinity for an empty scene. With many instances, their
/// meshes' boxes stand in for them, so the answer may be a little too large.
double extent_along(Context& context, const Scene& scene, Vec3d direction);

}  // namespace trilume
