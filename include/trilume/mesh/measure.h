#pragma once

#include "trilume/core/box.h"
#include "trilume/mesh/mesh.h"

namespace trilume {

/// Returns the bounding box of points that are not NaN. It is empty when there are none.
Box3f bounds(Context& context, View<const Vec3f> points);

/// Returns the bounding box of all positions, used or not, in the file's coordinates.
Box3d bounds(Context& context, const Mesh& mesh);

/// Returns the bounding box of the triangles alone, in the file's coordinates. It is empty when
/// there are none.
Box3d triangle_bounds(Context& context, const Mesh& mesh);

/// Whether the mesh is points alone: it has positions, and neither triangles nor only lines.
inline bool is_point_cloud(const Mesh& mesh) {
  return mesh.triangles.empty() && !mesh.positions.empty() &&
         (mesh.segments.empty() || !mesh.points.empty());
}

/// The sum of the triangles' areas, computed in float64.
double area(Context& context, const Mesh& mesh);

/// Whether the surface has triangles and no boundary: with positions of equal value taken as one,
/// and triangles that then repeat a corner left out, an even number of triangles meet at every
/// edge. The direction of faces does not matter.
bool is_closed(Context& context, const Mesh& mesh);

/// Returns the positions in the file's coordinates, with all the digits that the mesh has kept.
Buffer<Vec3d> file_coordinates(Context& context, const Mesh& mesh);

}  // namespace trilume
