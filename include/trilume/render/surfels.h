#pragma once

#include <optional>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// A disc is a hexagon. Triangle t of `make_surfels` belongs to point t / `triangles_per_surfel`.
constexpr int triangles_per_surfel = 4;

struct SurfelOptions {
  /// The distance from a disc's centre to its corners, in the cloud's units. Without it, each disc
  /// is just large enough to close the gaps between its point and the nearest others.
  std::optional<double> radius;
};

/// Throws ArgumentError for a radius that is not positive and finite.
void validate(const SurfelOptions& options);

/// Makes a flat disc (a surfel) round each of the cloud's positions, as a mesh that can be rendered
/// and ray cast.
///
/// A disc has its point's colour, and lies across its point's normal. Where the cloud has no
/// normal for a point, the disc lies in the plane that fits the nearest 16 others, and which side
/// is its front is arbitrary. A point that repeats an earlier one gets a disc with no area. Any
/// triangles of the cloud are ignored, with the normals that they index.
///
/// Throws ArgumentError for an invalid mesh or radius, and for points that all lie in one place
/// when no radius is given.
Mesh make_surfels(Context& context, const Mesh& cloud, const SurfelOptions& options = {});

}  // namespace trilume
