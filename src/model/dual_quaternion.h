#pragma once

// Dual quaternion skinning with scale, after Kavan et al., "Geometric Skinning with
// Approximate Dual Quaternion Blending" (2008).

#include "core/math/affine.h"
#include "core/math/quaternion.h"

namespace trilume {

/// An affine transform as a stretch, and then a rigid motion in the form of a dual quaternion. It
/// starts as the sum of no transforms.
struct DualQuaternionTransform {
  Mat3d stretch{};
  /// The vector and scalar parts of the rotation, and of half the translation times the rotation.
  Vec3d real{};
  double real_w = 0;
  Vec3d dual{};
  double dual_w = 0;

  static DualQuaternionTransform from(const Affine<double>& matrix) {
    const Vec3d x = normalized(matrix.column(0));
    const Vec3d z = normalized(cross(x, matrix.column(1)));
    const Vec4d q = quaternion_of(Mat3d::from_columns(x, cross(z, x), z));
    const Vec3d axis{q.x, q.y, q.z};
    const Vec3d half = matrix.offset / 2;
    return {transpose(rotation_of(q)) * matrix, axis, q.w, half * q.w + cross(half, axis),
            -dot(half, axis)};
  }

  /// A quaternion and its negative are one rotation, so the nearer of them is added.
  TRILUME_INLINE void add(const DualQuaternionTransform& other, double weight) {
    stretch = stretch + other.stretch * weight;
    if (dot(real, other.real) + real_w * other.real_w < 0) weight = -weight;
    real += other.real * weight;
    real_w += other.real_w * weight;
    dual += other.dual * weight;
    dual_w += other.dual_w * weight;
  }

  /// Returns the mean of the transforms that were added, whose weights came to `total`.
  TRILUME_INLINE Affine<double> mean(double total) const {
    const double squared = dot(real, real) + real_w * real_w;
    const Vec3d shift = dual * real_w - real * dual_w + cross(real, dual);
    return Affine<double>(rotation_of({real.x, real.y, real.z, real_w}) * stretch / total,
                          squared > 0 ? shift * (2 / squared) : Vec3d{});
  }
};

}  // namespace trilume
