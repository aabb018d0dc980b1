#pragma once

// 3x3 matrices in float32, which both devices round alike.

#include "core/math/affine.h"

namespace trilume::softbody {

/// a + b * s
TRILUME_INLINE Vec3f fused_add(Vec3f a, Vec3f b, float s) {
  return {std::fma(b.x, s, a.x), std::fma(b.y, s, a.y), std::fma(b.z, s, a.z)};
}

/// By rows.
struct Mat3 {
  Vec3f x, y, z;

  TRILUME_INLINE static Mat3 diagonal(float s) { return {{s, 0, 0}, {0, s, 0}, {0, 0, s}}; }

  /// Adds a b^T.
  TRILUME_INLINE void add_outer(Vec3f a, Vec3f b) {
    *this = {fused_add(x, b, a.x), fused_add(y, b, a.y), fused_add(z, b, a.z)};
  }
  /// The transpose times `v`.
  TRILUME_INLINE Vec3f mix_rows(Vec3f v) const {
    return fused_add(fused_add(x * v.x, y, v.y), z, v.z);
  }
};

TRILUME_INLINE Mat3 operator+(const Mat3& a, const Mat3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
TRILUME_INLINE Mat3 operator-(const Mat3& a, const Mat3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
TRILUME_INLINE Mat3 operator*(const Mat3& a, float s) { return {a.x * s, a.y * s, a.z * s}; }
TRILUME_INLINE Vec3f operator*(const Mat3& a, Vec3f v) {
  return {fused_dot(a.x, v), fused_dot(a.y, v), fused_dot(a.z, v)};
}
TRILUME_INLINE Mat3 operator*(const Mat3& a, const Mat3& b) {
  return {b.mix_rows(a.x), b.mix_rows(a.y), b.mix_rows(a.z)};
}

TRILUME_INLINE Mat3 plus_identity(const Mat3& a) { return a + Mat3::diagonal(1); }
TRILUME_INLINE Mat3 transpose(const Mat3& a) {
  return {{a.x.x, a.y.x, a.z.x}, {a.x.y, a.y.y, a.z.y}, {a.x.z, a.y.z, a.z.z}};
}
TRILUME_INLINE float trace(const Mat3& a) { return a.x.x + a.y.y + a.z.z; }
/// The sum of the products of all nine elements.
TRILUME_INLINE float contract(const Mat3& a, const Mat3& b) {
  return fused_dot(a.x, b.x, fused_dot(a.y, b.y, fused_dot(a.z, b.z)));
}
/// The determinant times the inverse transpose.
TRILUME_INLINE Mat3 cofactors(const Mat3& a) {
  return {cross(a.y, a.z), cross(a.z, a.x), cross(a.x, a.y)};
}
TRILUME_INLINE float determinant(const Mat3& a) { return fused_dot(a.x, cross(a.y, a.z)); }

struct Symmetric {
  float xx, yy, zz, xy, yz, zx;

  /// From the upper triangle.
  TRILUME_INLINE static Symmetric of(const Mat3& a) {
    return {a.x.x, a.y.y, a.z.z, a.x.y, a.y.z, a.x.z};
  }
  TRILUME_INLINE Mat3 full() const { return {{xx, xy, zx}, {xy, yy, yz}, {zx, yz, zz}}; }
};

struct Eigensystem {
  Vec3f values;
  /// One in each row.
  Mat3 vectors;

  /// The matrix with the same vectors and other values.
  TRILUME_INLINE Mat3 with_values(Vec3f other) const {
    return transpose(vectors) * Mat3{vectors.x * other.x, vectors.y * other.y, vectors.z * other.z};
  }
};

/// One rotation of Jacobi's method, which clears the element `pq`; r is the third axis.
TRILUME_INLINE void rotate_away(float& pp, float& qq, float& pq, float& rp, float& rq, Vec3f& p,
                                Vec3f& q) {
  const float half = 0.5f * (qq - pp);
  const float root = std::sqrt(std::fma(half, half, pq * pq));
  if (!(root > 0)) return;
  const float tangent = pq / (half < 0 ? half - root : half + root);
  const float cosine = 1 / std::sqrt(std::fma(tangent, tangent, 1.0f));
  pp = std::fma(-tangent, pq, pp);
  qq = std::fma(tangent, pq, qq);
  pq = 0;
  const float old_rp = rp;
  rp = cosine * std::fma(-tangent, rq, old_rp);
  rq = cosine * std::fma(tangent, old_rp, rq);
  const Vec3f old_p = p;
  p = fused_add(old_p, q, -tangent) * cosine;
  q = fused_add(q, old_p, tangent) * cosine;
}

TRILUME_INLINE Eigensystem eigensystem(Symmetric a) {
  Mat3 v = Mat3::diagonal(1);
  TRILUME_NO_UNROLL
  for (int sweep = 0; sweep < 6; ++sweep) {
    const float off = std::fabs(a.xy) + std::fabs(a.yz) + std::fabs(a.zx);
    if (off <= 1e-6f * (std::fabs(a.xx) + std::fabs(a.yy) + std::fabs(a.zz))) break;
    rotate_away(a.xx, a.yy, a.xy, a.zx, a.yz, v.x, v.y);
    rotate_away(a.yy, a.zz, a.yz, a.xy, a.zx, v.y, v.z);
    rotate_away(a.zz, a.xx, a.zx, a.yz, a.xy, v.z, v.x);
  }
  return {{a.xx, a.yy, a.zz}, v};
}

}  // namespace trilume::softbody
