#pragma once

// The rule for models that lie too far from zero for float32, as survey and map data do.

#include <cmath>

#include "trilume/core/box.h"
#include "trilume/mesh/mesh.h"

#include "core/math/bits.h"

namespace trilume {

/// From this size on, float32's step is more than a thousandth.
constexpr double coarse_coordinate = 1 << 14;

/// Returns zero, unless float32's step at the box's largest coordinate exceeds 1e-5 of its
/// diagonal, or exceeds 0.001 while shifting gains four bits. In those cases it returns a round
/// number near the box's centre.
Vec3d choose_origin(const Box3d& box);

/// Whether positions that round to a float32 box like this one could need an origin.
bool may_need_origin(const Box3f& box);

/// Whether a box needs an origin, or has a `coarse_coordinate`.
bool is_coarse(const Box3d& box);

/// Whether a box is that of a survey, whose digits float32 is likely to lose. It is so if it is
/// coarse, or if float32's steps in both x and y exceed 1e-6 of its sides, as for latitudes and
/// longitudes.
bool is_survey(const Box3d& box);

/// Returns `origin + position`, with the fewest decimals that still give back `position`.
TRILUME_INLINE double file_coordinate(double origin, float position) {
  const double sum = origin + position;
  double power = 1;
  for (int decimals = 0; decimals <= 22 && std::fabs(sum) * power < 0x1p53; ++decimals) {
    const double rounded = std::round(sum * power) / power;
    if (static_cast<float>(rounded - origin) == position) return rounded;
    power *= 10;
  }
  return sum;
}
inline Vec3d file_position(Vec3d origin, Vec3f p) {
  return {file_coordinate(origin.x, p.x), file_coordinate(origin.y, p.y),
          file_coordinate(origin.z, p.z)};
}

/// Does what `shift_to_origin` does, but keeps no copy of the coordinates. Returns their box.
Box3d shift_positions(Context& context, Mesh& mesh, View<const Vec3d> coordinates);

/// Rounds each `coordinates[i] - origin` to float32.
void subtract_origin(Context& context, View<const Vec3d> coordinates, Vec3d origin,
                     View<Vec3f> positions);

}  // namespace trilume
