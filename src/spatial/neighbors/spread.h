#pragma once

#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume {

/// The scatter (unnormalised covariance) matrix of some offsets, by rows.
struct Spread {
  Vec3f x{}, y{}, z{};

  TRILUME_INLINE void add(Vec3f offset, float weight) {
    x += offset * (offset.x * weight);
    y += offset * (offset.y * weight);
    z += offset * (offset.z * weight);
  }

  TRILUME_INLINE float trace() const { return x.x + y.y + z.z; }
  TRILUME_INLINE float determinant() const { return dot(x, cross(y, z)); }
  TRILUME_INLINE Vec3f times(Vec3f v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }

  /// Returns the eigenvector of the smallest eigenvalue, or one of several that tie. It is the
  /// direction in which the offsets spread least, and so the normal of their best-fitting plane.
  TRILUME_INLINE Vec3f thinnest_direction() const {
    const float size = trace();
    if (!(size > 0)) return {0, 0, 1};
    // It is the dominant eigenvector of the adjugate, which repeated squaring (power iteration)
    // singles out. Adding `floor` to the diagonal keeps the adjugate of collinear offsets from
    // vanishing.
    constexpr float floor = 1e-4f;
    const Vec3f a = x / size + Vec3f{floor, 0, 0};
    const Vec3f b = y / size + Vec3f{0, floor, 0};
    const Vec3f c = z / size + Vec3f{0, 0, floor};
    Spread power{cross(b, c), cross(c, a), cross(a, b)};
    for (int k = 0; k < 6; ++k) {
      const float scale = 1 / (power.trace() * power.trace());
      power = {power.times(power.x) * scale, power.times(power.y) * scale,
               power.times(power.z) * scale};
    }
    if (power.x.x > maximum(power.y.y, power.z.z)) return normalized(power.x);
    return normalized(power.y.y > power.z.z ? power.y : power.z);
  }
};

}  // namespace trilume
