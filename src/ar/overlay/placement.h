#pragma once

// Meshes in the target's coordinates.

#include "trilume/ar/augmenter.h"

namespace trilume::ar {

/// Returns a copy with triangles, on the context's device. A point cloud becomes discs. Throws
/// ArgumentError.
Mesh drawable_copy(Context& context, const Mesh& model);

/// Moves the model into the target's coordinates, as the options say. Throws ArgumentError.
void place(Context& context, const ModelOptions& options, Vec2<double> target_size, Mesh& model);

/// Returns a mesh of the target's outline, and of its axes in red, green and blue.
Mesh make_marker(Context& context, Vec2<double> target_size);

}  // namespace trilume::ar
