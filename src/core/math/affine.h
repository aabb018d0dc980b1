#pragma once

#include <cmath>

#include "trilume/core/matrix.h"

#include "core/math/bits.h"

namespace trilume {

/// A dot product in fused multiply-adds, which both devices round alike.
template <class T>
TRILUME_INLINE T fused_dot(Vec3<T> a, Vec3<T> b, T addend = 0) {
  return std::fma(a.x, b.x, std::fma(a.y, b.y, std::fma(a.z, b.z, addend)));
}

/// The first three rows of a `Matrix4`, in the form that kernels take.
template <class T>
struct Affine {
  Vec3<T> x{1, 0, 0};
  Vec3<T> y{0, 1, 0};
  Vec3<T> z{0, 0, 1};
  Vec3<T> offset{};

  static Affine from(const Matrix4& matrix) {
    const auto& m = matrix.rows;
    const auto row = [&](int r) { return cast<T>(Vec3d{m[r][0], m[r][1], m[r][2]}); };
    return {row(0), row(1), row(2), cast<T>(Vec3d{m[0][3], m[1][3], m[2][3]})};
  }

  TRILUME_INLINE Affine<double> widened() const {
    return {cast<double>(x), cast<double>(y), cast<double>(z), cast<double>(offset)};
  }

  TRILUME_INLINE Vec3<T> point(Vec3<T> p) const {
    return {fused_dot(x, p, offset.x), fused_dot(y, p, offset.y), fused_dot(z, p, offset.z)};
  }
  TRILUME_INLINE Vec3<T> vector(Vec3<T> v) const {
    return {fused_dot(x, v), fused_dot(y, v), fused_dot(z, v)};
  }
  /// By the transpose: carries a normal the opposite way to `point`.
  TRILUME_INLINE Vec3<T> transposed_vector(Vec3<T> v) const { return x * v.x + y * v.y + z * v.z; }
};

}  // namespace trilume
