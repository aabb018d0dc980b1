#pragma once

// 3x3 matrices for kernels and the host. Both devices round their arithmetic alike.

#include <cmath>
#include <type_traits>

#include "trilume/core/matrix.h"

#include "core/math/bits.h"
#include "core/math/vec2.h"

namespace trilume {

/// Returns a . b + addend, in fused multiply-adds.
template <class T>
TRILUME_INLINE T fused_dot(Vec3<T> a, Vec3<T> b, T addend = 0) {
  return std::fma(a.x, b.x, std::fma(a.y, b.y, std::fma(a.z, b.z, addend)));
}

/// Returns a + b s, in fused multiply-adds.
TRILUME_INLINE Vec3f fused_add(Vec3f a, Vec3f b, float s) {
  return {std::fma(b.x, s, a.x), std::fma(b.y, s, a.y), std::fma(b.z, s, a.z)};
}

/// A matrix whose rows are x, y and z. Products are fused in float32, which kernels use. They are
/// not in float64, because host code outside kernels would pay a library call for each `std::fma`.
template <class T>
struct Mat3 {
  Vec3<T> x, y, z;

  TRILUME_HD static constexpr Mat3 diagonal(T s) { return {{s, 0, 0}, {0, s, 0}, {0, 0, s}}; }
  TRILUME_INLINE static Mat3 from_columns(Vec3<T> a, Vec3<T> b, Vec3<T> c) {
    return {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}};
  }

  TRILUME_INLINE Vec3<T> column(int k) const { return {x[k], y[k], z[k]}; }
  /// Adds the outer product a b^T.
  TRILUME_INLINE void add_outer(Vec3<T> a, Vec3<T> b) {
    *this = {add_scaled(x, b, a.x), add_scaled(y, b, a.y), add_scaled(z, b, a.z)};
  }
  /// Returns the transpose times `v`.
  TRILUME_INLINE Vec3<T> mix_rows(Vec3<T> v) const {
    return add_scaled(add_scaled(x * v.x, y, v.y), z, v.z);
  }

  TRILUME_INLINE friend Mat3 operator+(const Mat3& a, const Mat3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  TRILUME_INLINE friend Mat3 operator-(const Mat3& a, const Mat3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  TRILUME_INLINE friend Mat3 operator*(const Mat3& a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  TRILUME_INLINE friend Mat3 operator/(const Mat3& a, T s) { return {a.x / s, a.y / s, a.z / s}; }
  TRILUME_INLINE friend Vec3<T> operator*(const Mat3& a, Vec3<T> v) {
    return {row_dot(a.x, v), row_dot(a.y, v), row_dot(a.z, v)};
  }
  TRILUME_INLINE friend Mat3 operator*(const Mat3& a, const Mat3& b) {
    return {b.mix_rows(a.x), b.mix_rows(a.y), b.mix_rows(a.z)};
  }

  TRILUME_INLINE friend Mat3 plus_identity(const Mat3& a) { return a + diagonal(1); }
  TRILUME_INLINE friend Mat3 transpose(const Mat3& a) { return from_columns(a.x, a.y, a.z); }
  TRILUME_INLINE friend T trace(const Mat3& a) { return a.x.x + a.y.y + a.z.z; }
  /// Returns the double contraction a : b, which sums the products of all nine elements.
  TRILUME_INLINE friend T contract(const Mat3& a, const Mat3& b) {
    return fused_dot(a.x, b.x, fused_dot(a.y, b.y, fused_dot(a.z, b.z)));
  }
  /// Returns the cofactor matrix, which is the determinant times the inverse transpose.
  TRILUME_INLINE friend Mat3 cofactors(const Mat3& a) {
    return {cross(a.y, a.z), cross(a.z, a.x), cross(a.x, a.y)};
  }
  TRILUME_INLINE friend T determinant(const Mat3& a) { return row_dot(a.x, cross(a.y, a.z)); }
  /// The result is not finite for a singular matrix.
  TRILUME_INLINE friend Mat3 inverse(const Mat3& a) {
    return transpose(cofactors(a)) / determinant(a);
  }

 private:
  TRILUME_INLINE static T row_dot(Vec3<T> a, Vec3<T> b) {
    if constexpr (std::is_same_v<T, float>) {
      return fused_dot(a, b);
    } else {
      return dot(a, b);
    }
  }
  TRILUME_INLINE static Vec3<T> add_scaled(Vec3<T> a, Vec3<T> b, T s) {
    if constexpr (std::is_same_v<T, float>) {
      return fused_add(a, b, s);
    } else {
      return a + b * s;
    }
  }
};

using Mat3f = Mat3<float>;
using Mat3d = Mat3<double>;

template <class To, class From>
TRILUME_INLINE Mat3<To> matrix_cast(const Mat3<From>& a) {
  return {cast<To>(a.x), cast<To>(a.y), cast<To>(a.z)};
}

/// Returns the upper-left 3x3 block.
inline Mat3d linear_part(const Matrix4& matrix) {
  const auto& [x, y, z, w] = matrix.rows;
  return {{x[0], x[1], x[2]}, {y[0], y[1], y[2]}, {z[0], z[1], z[2]}};
}

inline Vec3d translation_part(const Matrix4& matrix) {
  return {matrix.rows[0][3], matrix.rows[1][3], matrix.rows[2][3]};
}

/// Returns the transform p' = linear p + offset.
inline Matrix4 affine_matrix(const Mat3d& linear, Vec3d offset = {}) {
  const auto& [x, y, z] = linear;
  return {{{{x.x, x.y, x.z, offset.x},
            {y.x, y.y, y.z, offset.y},
            {z.x, z.y, z.z, offset.z},
            {0, 0, 0, 1}}}};
}

}  // namespace trilume
