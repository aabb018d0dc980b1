#pragma once

// Carries a survey's exact coordinates through the functions that change a mesh.

#include "trilume/core/box.h"
#include "trilume/core/matrix.h"
#include "trilume/mesh/mesh.h"

namespace trilume {

inline bool has_exact_positions(const Mesh& mesh) {
  return !mesh.positions.empty() && mesh.exact.positions.size() == mesh.positions.size();
}

/// Returns the box round all of a mesh's positions, in the file's coordinates.
Box3d box_of_positions(Context& context, const Mesh& mesh);

/// Whether float32 is too coarse for the positions once they are moved by an affine matrix.
bool is_moved_far(Context& context, const Mesh& mesh, const Matrix4& matrix);

/// Returns the file's coordinates, moved by an affine matrix. They keep 15 significant digits of
/// the largest number in the sums, so that 100000.123 less 100000 is 0.123, and not
/// 0.12300000000687.
Buffer<Vec3d> moved_coordinates(Context& context, const Mesh& mesh, const Matrix4& matrix);

/// Returns what each float32 position lacks of its coordinates. They are compared to 12 significant
/// digits of the largest, so that the noise of another program's float64 arithmetic is left out.
Buffer<Vec3f> position_residuals(Context& context, const Mesh& mesh);

}  // namespace trilume
