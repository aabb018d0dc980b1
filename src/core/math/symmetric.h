#pragma once

// Symmetric 3x3 matrices in float32, and their eigenvectors.

#include "core/math/mat3.h"

namespace trilume {

struct Symmetric {
  float xx, yy, zz, xy, yz, zx;

  /// Takes the upper triangle of `a`.
  TRILUME_INLINE static Symmetric of(const Mat3f& a) {
    return {a.x.x, a.y.y, a.z.z, a.x.y, a.y.z, a.x.z};
  }
  TRILUME_INLINE Mat3f full() const { return {{xx, xy, zx}, {xy, yy, yz}, {zx, yz, zz}}; }
};

struct Eigensystem {
  Vec3f values;
  /// Each row is a unit eigenvector.
  Mat3f vectors;

  /// Returns the matrix that has these eigenvectors and `other` as its eigenvalues.
  TRILUME_INLINE Mat3f with_values(Vec3f other) const {
    return transpose(vectors) *
           Mat3f{vectors.x * other.x, vectors.y * other.y, vectors.z * other.z};
  }
};

/// Applies the Jacobi rotation that clears the element `pq`. The third axis is r.
TRILUME_INLINE void jacobi_rotate(float& pp, float& qq, float& pq, float& rp, float& rq, Vec3f& p,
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

/// Uses the cyclic Jacobi method (Golub and Van Loan, Matrix Computations).
TRILUME_INLINE Eigensystem eigensystem(Symmetric a) {
  Mat3f v = Mat3f::diagonal(1);
  TRILUME_NO_UNROLL
  for (int sweep = 0; sweep < 6; ++sweep) {
    const float off = std::fabs(a.xy) + std::fabs(a.yz) + std::fabs(a.zx);
    if (off <= 1e-6f * (std::fabs(a.xx) + std::fabs(a.yy) + std::fabs(a.zz))) break;
    jacobi_rotate(a.xx, a.yy, a.xy, a.zx, a.yz, v.x, v.y);
    jacobi_rotate(a.yy, a.zz, a.yz, a.xy, a.zx, v.y, v.z);
    jacobi_rotate(a.zz, a.xx, a.zx, a.yz, a.xy, v.z, v.x);
  }
  return {{a.xx, a.yy, a.zz}, v};
}

}  // namespace trilume
