#pragma once

#include "trilume/spatial/scene.h"

namespace trilume {

/// The scene's support function: the largest dot product of `direction` with a point of the scene,
/// relative to the scene's origin, or minus infinity for an empty scene. With many instances, their
/// meshes' boxes stand in for them, so the answer may be a little too large.
double extent_along(Context& context, const Scene& scene, Vec3d direction);

/// The radius of a sphere about `center` that holds the scene. With many instances, the scene's box
/// stands in for them.
double reach_from(Context& context, const Scene& scene, Vec3d center);

}  // namespace trilume
