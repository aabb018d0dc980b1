#pragma once

#include "core/math/mat3.h"

namespace trilume {

/// The scatter (unnormalised covariance) matrix of some offsets. Its own products are not fused.
struct Spread : Mat3f {
  TRILUME_INLINE explicit Spread(const Mat3f& matrix = {}) : Mat3f(matrix) {}

  TRILUME_INLINE void add(Vec3f offset, float weight) {
    x += offset * (offset.x * weight);
    y += offset * (offset.y * weight);
    z += offset * (offset.z * weight);
  }

  TRILUME_INLINE float determinant() const { return dot(x, cross(y, z)); }
  TRILUME_INLINE Vec3f times(Vec3f v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }

  /// Returns the eigenvector of the smallest eigenvalue, or one of several that tie. It is the
  /// direction in which the offsets spread least, and so the normal of their best-fitting plane.
  TRILUME_INLINE Vec3f thinnest_direction() const {
    const float size = trace(*this);
    if (!(size > 0)) return {0, 0, 1};
    // It is the dominant eigenvector of the adjugate, which repeated squaring (power iteration)
    // singles out. Adding `floor` to the diagonal keeps the adjugate of collinear offsets from
    // vanishing.
    constexpr float floor = 1e-4f;
    Spread power(cofactors(*this / size + diagonal(floor)));
    for (int k = 0; k < 6; ++k) {
      const float scale = 1 / (trace(power) * trace(power));
      power =
          Spread(Mat3f{power.times(power.x), power.times(power.y), power.times(power.z)} * scale);
    }
    if (power.x.x > maximum(power.y.y, power.z.z)) return normalized(power.x);
    return normalized(power.y.y > power.z.z ? power.y : power.z);
  }
};

}  // namespace trilume
