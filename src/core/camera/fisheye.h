#pragma once

// OpenCV's fisheye model (Kannala and Brandt 2006, "A generic camera model and calibration method
// for conventional, wide-angle, and fish-eye lenses"). A ray at the angle t from the lens's axis
// falls at this distance from the principal point, in focal lengths:
//
//   d = t (1 + k1 t^2 + k2 t^4 + k3 t^6 + k4 t^8)
//
// The angle may pass 90 degrees, where no pinhole can follow. So rays are given by their
// stereographic coordinates, whose length is 2 tan(t / 2).

#include <cmath>

#include "core/math/portable_math.h"
#include "core/math/vec2.h"

namespace trilume {

/// Returns the z of the ray (x, y, z) whose stereographic coordinates are x and y.
template <class Real>
TRILUME_INLINE Real stereographic_depth(Vec2<Real> coordinates) {
  return 1 - squared_length(coordinates) / 4;
}

template <class Real>
struct Fisheye {
  /// The model is used up to 150 degrees from the axis, which is wider than any real lens.
  static constexpr double widest_angle = 2.617993877991494;

  Real k[4]{};
  /// The model holds up to this angle. Beyond it, d may stop growing and fold back.
  Real max_angle = 0;

  static Fisheye of(Real k1, Real k2, Real k3, Real k4) {
    Fisheye lens{{k1, k2, k3, k4}};
    for (int step = 1; step <= 600; ++step) {
      const auto angle = static_cast<Real>(widest_angle * step / 600);
      if (!(lens.slope_at(angle) > 0)) break;
      lens.max_angle = angle;
    }
    return lens;
  }

  TRILUME_INLINE static Real angle_of(Vec3<Real> ray) {
    return portable_atan2<Real>(length(Vec2<Real>{ray.x, ray.y}), ray.z);
  }

  /// Returns where a ray falls, in focal lengths from the principal point.
  TRILUME_INLINE Vec2<Real> project(Vec3<Real> ray) const {
    const Vec2<Real> across{ray.x, ray.y};
    const Real radius = length(across);
    return radius == 0 ? across : across * (distance_at(angle_of(ray)) / radius);
  }

  /// Inverts `project`, and returns the ray's stereographic coordinates. They are NaN for a point
  /// on which no ray within `max_angle` falls. It needs float64.
  TRILUME_INLINE Vec2<Real> unproject(Vec2<Real> point) const {
    const Real distance = length(point);
    if (!(distance <= distance_at(max_angle))) return {NAN, NAN};
    if (distance == 0) return point;
    // This is Newton's method, which bisects whenever a step would leave the bracket.
    Real low = 0;
    Real high = max_angle;
    Real angle = minimum(distance, high);
    for (int step = 0; step < 60; ++step) {
      const Real excess = distance_at(angle) - distance;
      if (std::fabs(excess) <= 1e-13 * distance) break;
      (excess > 0 ? high : low) = angle;
      const Real next = angle - excess / slope_at(angle);
      angle = next > low && next < high ? next : (low + high) / 2;
    }
    return point * (2 * portable_tan(angle / 2) / distance);
  }

  /// These return d, and its derivative by the angle.
  TRILUME_INLINE Real distance_at(Real angle) const {
    const Real s = angle * angle;
    return angle * (1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3]))));
  }
  TRILUME_INLINE Real slope_at(Real angle) const {
    const Real s = angle * angle;
    return 1 + s * (3 * k[0] + s * (5 * k[1] + s * (7 * k[2] + s * 9 * k[3])));
  }
};

}  // namespace trilume
