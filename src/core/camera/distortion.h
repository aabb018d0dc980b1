#pragma once

// Lens distortion in OpenCV's model, which extends that of Brown (1966, "Decentering distortion of
// lenses"). An ideal pixel is where a pinhole camera with the same intrinsics would show a point.
// With (x, y) on the plane z = 1 and r = x^2 + y^2, the lens shows that point at
//
//   x' = x q + 2 p1 x y + p2 (r + 2 x^2) + s1 r + s2 r^2
//   y' = y q + p1 (r + 2 y^2) + 2 p2 x y + s3 r + s4 r^2
//   q  = (1 + k1 r + k2 r^2 + k3 r^3) / (1 + k4 r + k5 r^2 + k6 r^3)

#include <algorithm>
#include <array>
#include <cmath>

#include "trilume/core/camera.h"

#include "core/math/bits.h"

namespace trilume {

template <class Real>
struct Distortion {
  bool is_none = true;
  Vec2<Real> focal{1, 1};
  Vec2<Real> center{};
  /// In OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4.
  Real k[12]{};
  /// The model holds up to this r. Beyond it, the distorted radius stops growing and folds back.
  Real max_r = INFINITY;

  static Distortion of(const Camera& camera, const std::array<double, 12>& coefficients) {
    Distortion lens{std::ranges::all_of(coefficients, [](double value) { return value == 0; }),
                    {static_cast<Real>(camera.fx), static_cast<Real>(camera.fy)},
                    {static_cast<Real>(camera.cx), static_cast<Real>(camera.cy)}};
    if (lens.is_none) return lens;
    for (int i = 0; i < 12; ++i) lens.k[i] = static_cast<Real>(coefficients[i]);
    Real last = 0;
    for (int step = 1; step <= 500; ++step) {
      const Real radius = static_cast<Real>(step) / 100;
      const Real distorted = radius * lens.radial(radius * radius);
      if (!(distorted > last)) break;
      last = distorted;
      lens.max_r = radius * radius;
    }
    return lens;
  }

  /// Whether the model holds at an ideal pixel.
  TRILUME_INLINE bool covers(Vec2<Real> ideal) const {
    const Real x = (ideal.x - center.x) / focal.x;
    const Real y = (ideal.y - center.y) / focal.y;
    return is_none || x * x + y * y <= max_r;
  }

  /// Returns the frame's pixel for an ideal one.
  TRILUME_INLINE Vec2<Real> distort(Vec2<Real> ideal) const {
    if (is_none) return ideal;
    const Real x = (ideal.x - center.x) / focal.x;
    const Real y = (ideal.y - center.y) / focal.y;
    const Real r = x * x + y * y;
    const Real q = radial(r);
    const Real new_x = x * q + 2 * k[2] * x * y + k[3] * (r + 2 * x * x) + r * (k[8] + r * k[9]);
    const Real new_y = y * q + k[2] * (r + 2 * y * y) + 2 * k[3] * x * y + r * (k[10] + r * k[11]);
    return {new_x * focal.x + center.x, new_y * focal.y + center.y};
  }

  /// Inverts `distort` by Newton's method, whose finite-difference Jacobian needs float64. It
  /// returns NaN for a pixel on which no covered point falls.
  TRILUME_INLINE Vec2<Real> undistort(Vec2<Real> pixel) const {
    if (is_none) return pixel;
    constexpr Real h = 1e-3;
    // It starts halfway to the centre, so that it ends on the near side of a fold.
    Vec2<Real> ideal{(pixel.x + center.x) / 2, (pixel.y + center.y) / 2};
    for (int step = 0; step < 30; ++step) {
      const Vec2<Real> at = distort(ideal);
      const Vec2<Real> residual = pixel - at;
      if (squared_length(residual) < 1e-10 && covers(ideal)) return ideal;
      const Vec2<Real> a = distort({ideal.x + h, ideal.y}) - at;
      const Vec2<Real> b = distort({ideal.x, ideal.y + h}) - at;
      ideal = ideal + Vec2<Real>{cross(residual, b), cross(a, residual)} * (h / cross(a, b));
    }
    return {NAN, NAN};
  }

  /// Returns the radial factor q.
  TRILUME_INLINE Real radial(Real r) const {
    return (1 + r * (k[0] + r * (k[1] + r * k[4]))) / (1 + r * (k[5] + r * (k[6] + r * k[7])));
  }
};

}  // namespace trilume
