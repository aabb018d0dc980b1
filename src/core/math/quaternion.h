#pragma once

// Quaternions are held as x, y, z and w.

#include <algorithm>
#include <cmath>

#include "core/math/mat3.h"

namespace trilume {

/// Returns the unit quaternion of a rotation, with a w that is not negative. The largest of the
/// four components is the pivot (Shepperd 1978).
TRILUME_INLINE Vec4d quaternion_of(const Mat3d& m) {
  const double t = trace(m);
  const Vec3d skew{m.z.y - m.y.z, m.x.z - m.z.x, m.y.x - m.x.y};
  double w = 1 + t;
  Vec3d v = skew;
  const int k = m.x.x >= m.y.y && m.x.x >= m.z.z ? 0 : m.y.y >= m.z.z ? 1 : 2;
  if (m.column(k)[k] > t) {
    w = skew[k];
    v = m.column(k) + transpose(m).column(k);
    v.set(k, v[k] + 1 - t);
  }
  const double norm = std::sqrt(w * w + dot(v, v)) * (w < 0 ? -1 : 1);
  v = v / norm;
  return {v.x, v.y, v.z, w / norm};
}

/// Returns the rotation of a quaternion of any length, which is the identity if it has none.
TRILUME_INLINE Mat3d rotation_of(Vec4d q) {
  const double x = q.x, y = q.y, z = q.z, w = q.w;
  const double squared = x * x + y * y + z * z + w * w;
  const double s = squared > 0 ? 2 / squared : 0;
  return {{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)},
          {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)},
          {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)}};
}

/// Returns a quaternion of unit length. One that is so to within float32 keeps its digits, and one
/// that has no direction becomes the identity.
inline Vec4d unit_quaternion(Vec4d q) {
  const double size = std::hypot(std::hypot(q.x, q.y), std::hypot(q.z, q.w));
  if (!(size > 0) || !std::isfinite(size)) return {0, 0, 0, 1};
  const double largest = std::max({std::fabs(q.x), std::fabs(q.y), std::fabs(q.z), std::fabs(q.w)});
  if (std::fabs(size - 1) < 1e-6 && largest <= 1) return q;
  return {q.x / size, q.y / size, q.z / size, q.w / size};
}

}  // namespace trilume
