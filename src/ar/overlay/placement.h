#pragma once

// Meshes in the target's coordinates.

#include "trilume/ar/augmenter.h"

namespace trilume::ar {

/// A copy on the context's device that has triangles: a point cloud becomes discs. Throws
/// ArgumentError.
Mesh drawable_copy(Context& context, const Mesh& model);

/// Throws ArgumentError.
void place(Context& context, const ModelOptions& options, Vec2<double> target_size, Mesh& model);

/// The target's outline, and its axes in red, green and blue.
Mesh make_marker(Context& context, Vec2<double> target_size);

}  // namespace trilume::ar
