#pragma once

// Surfaces made from a body's points alone, for material that has left its mesh behind.

#include <cstdint>

#include "trilume/mesh/mesh.h"

namespace trilume::softbody {

struct MaterialPoints {
  /// Finite, and as far apart as flying drops may be.
  View<const Vec3f> positions;
  /// From a quarter of the spacing cubed to about twice it.
  View<const float> volumes;
  /// Of a solid, which keeps its edges: points that bonds join have one number. Empty for a liquid.
  View<const std::int32_t> pieces;
  float spacing;
};

/// Closed and outward, with normals, and round about the points' volume.
Mesh rebuilt_surface(Context& context, const MaterialPoints& points);

/// Overlapping discs that cover the outside.
Mesh surfel_surface(Context& context, const MaterialPoints& points);

}  // namespace trilume::softbody
