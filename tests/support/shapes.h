#pragma once

#include <cstdint>
#include <vector>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// A mesh in host memory.
struct Shape {
  std::vector<Vec3f> positions;
  std::vector<Vec3i> triangles;

  /// Copies the arrays as they are, without validation.
  Mesh on(Context& context) const;
};

/// Makes the cube from -1 to 1, with 8 positions and 12 outward triangles.
Shape cube();

/// Makes a closed sphere of radius 1, with `4 * rings * (rings - 1)` outward triangles and its
/// poles on z.
Shape sphere(int rings);

/// Separate triangles of about the given size, scattered from -1 to 1.
Shape random_triangles(int count, float size, std::uint32_t seed);

}  // namespace trilume
