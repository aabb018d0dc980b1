#pragma once

// How far placed meshes reach. The answers are exact.

#include <cstdint>
#include <vector>

#include "spatial/scene_parts.h"

namespace trilume {

enum class CountedPoints : std::uint8_t { corners, all_positions };

/// These return the tight box round instances, however they are rotated.
Box3d tight_bounds(Context& context, const SceneParts& parts, CountedPoints counted);
Box3d tight_bounds(Context& context, const detail::SceneState& scene,
                   const std::vector<Instance>& instances);

/// The scene's support function: the largest dot product of `direction` with a point of the scene,
/// relative to the scene's origin, or minus infinity for an empty scene.
double extent_along(Context& context, const Scene& scene, Vec3d direction);

/// The radius of the smallest sphere about `center` that holds the scene.
double reach_from(Context& context, const Scene& scene, Vec3d center);

}  // namespace trilume
