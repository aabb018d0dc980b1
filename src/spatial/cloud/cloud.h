#pragma once

// A scene holds each point of a cloud as a triangle with no size, so distances to it are exact.
// Rays cannot meet such a triangle, so they are cast into a second scene that has discs instead.

#include <cstddef>

#include "trilume/spatial/scene.h"

namespace trilume {

/// Returns the triangles (i, i, i) of a point cloud, and nothing for any other mesh.
Buffer<Vec3i> point_triangles(Context& context, const Mesh& mesh);

/// Returns the scene that rays and cameras see: this one if it has no clouds, and otherwise one
/// with discs in their place, which is made on first use and follows this one's changes.
const Scene& with_discs(Context& context, const Scene& scene);

/// Brings the discs, if they have been made, up to date with meshes `first` to `end`, not included.
void refit_discs(Context& context, const Scene& scene, std::size_t first, std::size_t end);

/// Throws ArgumentError for a scene of nothing but clouds, which has no inside.
void require_faces_for_signs(const Scene& scene);

}  // namespace trilume
