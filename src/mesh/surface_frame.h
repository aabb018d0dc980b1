#pragma once

// Carries normals and tangents through a linear map, even one that has no inverse.

#include "core/math/affine.h"

namespace trilume {

TRILUME_INLINE Vec3f moved_normal(const Mat3<double>& matrix, Vec3f normal) {
  if (!is_finite(normal)) return normal;
  const double sign = determinant(matrix) < 0 ? -1 : 1;
  return cast<float>(normalized(cofactors(matrix) * cast<double>(normal) * sign));
}

/// A mirror changes the side on which the bitangent lies.
TRILUME_INLINE Vec4f moved_tangent(const Mat3<double>& matrix, Vec4f tangent) {
  const Vec3f moved = cast<float>(normalized(matrix * Vec3d{tangent.x, tangent.y, tangent.z}));
  return {moved.x, moved.y, moved.z, determinant(matrix) < 0 ? -tangent.w : tangent.w};
}

}  // namespace trilume
