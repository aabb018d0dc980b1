#pragma once

// Gives the colours of materials to vertices or faces, for the formats that have no materials.

#include <vector>

#include "trilume/mesh/mesh.h"

#include "core/span.h"

namespace trilume {

/// What takes the place of a mesh's arrays of these names. The spans view the mesh's own arrays
/// where its materials change nothing.
struct BakedColors {
  Span<const Vec3f> colors;
  Span<const float> alphas;
  Span<const Vec4f> face_colors;
  /// Whether some of these colours multiply a texture, and no texture hides others.
  bool multiply_textures = false;
  /// This is false if some position needs two colours, or if one texture hides colours while
  /// another multiplies them.
  bool is_faithful = true;
  /// Only the three arrays of colours are used.
  Mesh storage;
};

/// Bakes the colours of a mesh on the CPU, and rounds the new ones to 8 bits. They go to the
/// vertices, which more programs draw, unless one would need two. The materials for which
/// `is_textured` holds are left to their textures; that list may be empty.
BakedColors bake_colors(Context& context, const Mesh& mesh, const std::vector<bool>& is_textured);

}  // namespace trilume
