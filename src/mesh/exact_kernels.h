#pragma once

// Kernels over the float64 coordinates that a mesh keeps beside its float32 positions.

#include "core/math/affine.h"
#include "core/parallel/kernel.h"
#include "mesh/origin.h"

namespace trilume {

/// Whether a mesh's float32 still stands for the exact number that it was made from. Text that was
/// rounded straight to float32 may lie on the other side of a tie, so both neighbours are tried.
TRILUME_INLINE bool rounds_to(double exact, float held) {
  return static_cast<float>(exact * (1 - 0x1p-52)) == held ||
         static_cast<float>(exact * (1 + 0x1p-52)) == held;
}

/// Gives a mesh's positions in the file's coordinates, as exactly as they are known.
struct FileCoordinates {
  Span<const Vec3f> positions;
  Vec3d origin;
  /// This is used only if it has a row for each position.
  Span<const Vec3d> exact;

  TRILUME_INLINE double operator()(Index i, int axis) const {
    const float held = positions[i][axis];
    return exact.size() == positions.size() && rounds_to(exact[i][axis] - origin[axis], held)
               ? exact[i][axis]
               : file_coordinate(origin[axis], held);
  }
  TRILUME_INLINE Vec3d operator()(Index i) const {
    return {(*this)(i, 0), (*this)(i, 1), (*this)(i, 2)};
  }
};

/// Rounds to a multiple of 1 / `power`. A power of 0 leaves the value as it is.
TRILUME_INLINE double round_to_power(double value, double power) {
  return power == 0 ? value : std::round(value * power) / power + 0;
}

/// Moves the coordinates by a matrix, and rounds each axis by its power of ten.
struct MoveCoordinates {
  FileCoordinates coordinates;
  Affine<double> matrix;
  Vec3d powers;
  Span<Vec3d> moved;

  TRILUME_HD void operator()(Index i) const {
    const Vec3d point = matrix.point(coordinates(i));
    moved[i] = {round_to_power(point.x, powers.x), round_to_power(point.y, powers.y),
                round_to_power(point.z, powers.z)};
  }
};
TRILUME_KERNEL(MoveCoordinates);

/// Finds what each position lacks of its coordinates, after those are rounded by a power of ten.
struct FindResiduals {
  FileCoordinates coordinates;
  double power;
  Span<Vec3f> residuals;

  TRILUME_HD void operator()(Index i) const {
    for (int axis = 0; axis < 3; ++axis) {
      const double rounded = round_to_power(coordinates(i, axis), power);
      residuals[i].set(axis, static_cast<float>(rounded - coordinates.origin[axis] -
                                                coordinates.positions[i][axis]));
    }
  }
};
TRILUME_KERNEL(FindResiduals);

}  // namespace trilume
