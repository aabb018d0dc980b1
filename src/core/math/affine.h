#pragma once

#include "core/math/mat3.h"

namespace trilume {

/// An affine transform in the form that kernels take: a 3x3 matrix, and then an offset. It starts
/// as the identity. `point` and `vector` are fused in both precisions.
template <class T>
struct Affine : Mat3<T> {
  using Mat3<T>::x;
  using Mat3<T>::y;
  using Mat3<T>::z;
  Vec3<T> offset;

  TRILUME_HD constexpr Affine() : Affine(Mat3<T>::diagonal(1)) {}
  TRILUME_HD constexpr explicit Affine(const Mat3<T>& linear, Vec3<T> shift = {})
      : Mat3<T>(linear), offset(shift) {}
  TRILUME_HD constexpr Affine(Vec3<T> a, Vec3<T> b, Vec3<T> c, Vec3<T> shift = {})
      : Mat3<T>{a, b, c}, offset(shift) {}

  static Affine from(const Matrix4& matrix) {
    return Affine(matrix_cast<T>(linear_part(matrix)), cast<T>(translation_part(matrix)));
  }

  TRILUME_INLINE Affine<double> widened() const {
    return Affine<double>(matrix_cast<double>(*this), cast<double>(offset));
  }

  TRILUME_INLINE Vec3<T> point(Vec3<T> p) const {
    return {fused_dot(x, p, offset.x), fused_dot(y, p, offset.y), fused_dot(z, p, offset.z)};
  }
  TRILUME_INLINE Vec3<T> vector(Vec3<T> v) const {
    return {fused_dot(x, v), fused_dot(y, v), fused_dot(z, v)};
  }
  /// Multiplies by the transpose, which carries a normal the opposite way to `point`.
  TRILUME_INLINE Vec3<T> transposed_vector(Vec3<T> v) const { return x * v.x + y * v.y + z * v.z; }
};

}  // namespace trilume
