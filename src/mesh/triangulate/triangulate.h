#pragma once

#include <cstdint>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// A face of four or more corners c0, c1, ..., stored for now as the fan (c0, c1, c2),
/// (c0, c2, c3), ... in `corners - 2` consecutive triangles.
struct Polygon {
  std::uint32_t first_triangle;
  std::uint32_t corners;
};

/// Replaces each fan that does not cover its polygon by triangles that do, with the same winding,
/// in `triangles`, `uv_triangles` and `normal_triangles`. Both devices give the same result. The
/// mesh must be valid.
void triangulate(Context& context, Mesh& mesh, View<const Polygon> polygons);

}  // namespace trilume
