#pragma once

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Returns one unit normal for each triangle, or zero for a triangle with no area.
Buffer<Vec3f> face_normals(Context& context, const Mesh& mesh);

/// Returns the angle-weighted normal of each position: the sum of its triangles' normals, each
/// weighted by its angle there, scaled to unit length. It is zero for a position that no triangle
/// uses.
Buffer<Vec3f> vertex_normals(Context& context, const Mesh& mesh);

struct CornerNormalOptions {
  /// Faces that meet at a sharper angle than this, in degrees, are not smoothed together. The
  /// default leaves the sides of a hexagonal nut flat.
  double crease_angle = 58;
};

/// Returns three unit normals for each triangle, smooth across gentle edges and sharp across
/// creases. Positions of equal value count as one, so a mesh of separate triangles is smoothed too.
Buffer<Vec3f> corner_normals(Context& context, const Mesh& mesh,
                             const CornerNormalOptions& options = {});

}  // namespace trilume
