#pragma once

// The rule for models that lie too far from zero for float32, as survey and map data do.

#include "trilume/core/box.h"
#include "trilume/mesh/mesh.h"

namespace trilume {

/// Returns zero, unless float32's step at the box's largest coordinate exceeds 1e-5 of its
/// diagonal, or exceeds 0.001 while shifting gains four bits. In those cases it returns a round
/// number near the box's centre.
Vec3d choose_origin(const Box3d& box);

/// Whether positions that round to a float32 box like this one could need an origin.
bool may_need_origin(const Box3f& box);

/// Returns `origin + position`, with the fewest decimals that still give back `position`.
double file_coordinate(double origin, float position);
inline Vec3d file_position(Vec3d origin, Vec3f p) {
  return {file_coordinate(origin.x, p.x), file_coordinate(origin.y, p.y),
          file_coordinate(origin.z, p.z)};
}

/// Rounds each `coordinates[i] - origin` to float32.
void subtract_origin(Context& context, View<const Vec3d> coordinates, Vec3d origin,
                     View<Vec3f> positions);

}  // namespace trilume
