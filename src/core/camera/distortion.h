#pragma once

// A lens's distortion, as the map from ideal pixels to the frame's. An ideal pixel is where a
// pinhole camera with the same focal lengths and principal point would show a point.
//
// The usual model is OpenCV's, which extends that of Brown (1966, "Decentering distortion of
// lenses"). With (x, y) on the plane z = 1 and r = x^2 + y^2, the lens shows that point at
//
//   x' = x q + 2 p1 x y + p2 (r + 2 x^2) + s1 r + s2 r^2
//   y' = y q + p1 (r + 2 y^2) + 2 p2 x y + s3 r + s4 r^2
//   q  = (1 + k1 r + k2 r^2 + k3 r^3) / (1 + k4 r + k5 r^2 + k6 r^3)
//
// A fisheye sees more than one pinhole can, so its ideal camera may be turned toward the subject.

#include <algorithm>
#include <array>
#include <cmath>

#include "trilume/core/camera.h"

#include "core/camera/fisheye.h"
#include "core/math/mat3.h"

namespace trilume {

template <class Real>
struct Distortion {
  bool is_none = true;
  Vec2<Real> focal{1, 1};
  Vec2<Real> center{};
  /// The second element of K's first row. The ideal camera has no skew.
  Real skew = 0;
  /// In OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4.
  Real k[12]{};
  /// The model holds up to this r. Beyond it, the distorted radius stops growing and folds back.
  Real max_r = INFINITY;

  bool is_fisheye = false;
  Fisheye<Real> fisheye;
  /// The rotation from the ideal camera's coordinates to the real one's. Only a fisheye has one.
  Mat3<Real> view = Mat3<Real>::diagonal(1);

  /// A fisheye uses the first four coefficients.
  static Distortion of(const Camera& camera, const std::array<double, 12>& coefficients,
                       bool is_fisheye = false, double skew = 0) {
    Distortion lens{!is_fisheye && skew == 0 && coefficients == std::array<double, 12>{},
                    {static_cast<Real>(camera.fx), static_cast<Real>(camera.fy)},
                    {static_cast<Real>(camera.cx), static_cast<Real>(camera.cy)},
                    static_cast<Real>(skew)};
    if (lens.is_none) return lens;
    for (int i = 0; i < 12; ++i) lens.k[i] = static_cast<Real>(coefficients[i]);
    if (is_fisheye) {
      lens.is_fisheye = true;
      lens.fisheye = Fisheye<Real>::of(lens.k[0], lens.k[1], lens.k[2], lens.k[3]);
      return lens;
    }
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

  /// Returns a fisheye whose ideal camera looks along a ray, by the least rotation from the axis.
  Distortion facing(Vec3<Real> ray) const {
    const auto [x, y, z] = normalized(ray);
    const Real h = 1 / (1 + z);
    Distortion turned = *this;
    if (std::isfinite(h))
      turned.view = {{1 - h * x * x, -h * x * y, x}, {-h * x * y, 1 - h * y * y, y}, {-x, -y, z}};
    return turned;
  }

  /// Returns the matrix that takes an ideal pixel (x, y, 1) to its ray in the real camera.
  Mat3<Real> ideal_to_ray() const {
    return view * inverse(Mat3<Real>{{focal.x, 0, center.x}, {0, focal.y, center.y}, {0, 0, 1}});
  }

  /// Whether the model holds at an ideal pixel.
  TRILUME_INLINE bool covers(Vec2<Real> ideal) const {
    const auto [x, y] = from_ideal(ideal);
    if (is_fisheye) return fisheye.angle_of(view * Vec3<Real>{x, y, 1}) <= fisheye.max_angle;
    return is_none || x * x + y * y <= max_r;
  }

  /// Returns the frame's pixel for an ideal one.
  TRILUME_INLINE Vec2<Real> distort(Vec2<Real> ideal) const {
    if (is_none) return ideal;
    const auto [x, y] = from_ideal(ideal);
    if (is_fisheye) return fisheye_pixel(view * Vec3<Real>{x, y, 1});
    const Real r = x * x + y * y;
    const Real q = radial(r);
    return to_pixel({x * q + 2 * k[2] * x * y + k[3] * (r + 2 * x * x) + r * (k[8] + r * k[9]),
                     y * q + k[2] * (r + 2 * y * y) + 2 * k[3] * x * y + r * (k[10] + r * k[11])});
  }

  /// Inverts `distort`, in float64. It returns NaN for a pixel on which no covered point falls, and
  /// for one whose ray runs behind the ideal camera.
  TRILUME_INLINE Vec2<Real> undistort(Vec2<Real> pixel) const {
    if (is_none) return pixel;
    if (is_fisheye) {
      const Vec3<Real> ray = view.mix_rows(fisheye_ray(pixel));
      if (!(ray.z > 0)) return {NAN, NAN};
      return {ray.x / ray.z * focal.x + center.x, ray.y / ray.z * focal.y + center.y};
    }
    // This is Newton's method, with a finite-difference Jacobian. It starts halfway to the centre,
    // so that it ends on the near side of a fold.
    constexpr Real h = 1e-3;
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

  /// These lead between a fisheye's pixels and rays in the real camera. The x and y of the returned
  /// ray are its stereographic coordinates.
  TRILUME_INLINE Vec2<Real> fisheye_pixel(Vec3<Real> ray) const {
    return to_pixel(fisheye.project(ray));
  }
  TRILUME_INLINE Vec3<Real> fisheye_ray(Vec2<Real> pixel) const {
    const auto [x, y] = from_ideal(pixel);
    const Vec2<Real> ray = fisheye.unproject({x - y * skew / focal.x, y});
    return {ray.x, ray.y, stereographic_depth(ray)};
  }

  /// These apply the inverse of the ideal camera's K, and the real camera's K.
  TRILUME_INLINE Vec2<Real> from_ideal(Vec2<Real> ideal) const {
    return {(ideal.x - center.x) / focal.x, (ideal.y - center.y) / focal.y};
  }
  TRILUME_INLINE Vec2<Real> to_pixel(Vec2<Real> point) const {
    return {point.x * focal.x + center.x + point.y * skew, point.y * focal.y + center.y};
  }

  /// Returns the radial factor q.
  TRILUME_INLINE Real radial(Real r) const {
    return (1 + r * (k[0] + r * (k[1] + r * k[4]))) / (1 + r * (k[5] + r * (k[6] + r * k[7])));
  }
};

}  // namespace trilume
