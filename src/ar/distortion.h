#pragma once

// Between a frame's pixels and ideal ones: those of a pinhole with the same camera matrix.

#include <algorithm>
#include <cmath>

#include "trilume/ar/calibration.h"
#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume::ar {

template <class Real>
struct Distortion {
  bool is_none = true;
  Vec2<Real> focal{1, 1};
  Vec2<Real> center{};
  Real k[12]{};
  /// The squared tangent of the angle from the axis at which the polynomial turns back.
  Real reach = INFINITY;

  static Distortion of(const Calibration& camera) {
    Distortion lens{std::ranges::all_of(camera.distortion, [](double value) { return value == 0; }),
                    {static_cast<Real>(camera.fx), static_cast<Real>(camera.fy)},
                    {static_cast<Real>(camera.cx), static_cast<Real>(camera.cy)}};
    if (lens.is_none) return lens;
    for (int i = 0; i < 12; ++i) lens.k[i] = static_cast<Real>(camera.distortion[i]);
    Real last = 0;
    for (int step = 1; step <= 500; ++step) {
      const Real radius = static_cast<Real>(step) / 100;
      const Real bent = radius * lens.radial(radius * radius);
      if (!(bent > last)) break;
      last = bent;
      lens.reach = radius * radius;
    }
    return lens;
  }

  TRILUME_INLINE bool covers(Vec2<Real> ideal) const {
    const Real x = (ideal.x - center.x) / focal.x;
    const Real y = (ideal.y - center.y) / focal.y;
    return is_none || x * x + y * y <= reach;
  }

  TRILUME_INLINE Vec2<Real> to_frame(Vec2<Real> ideal) const {
    if (is_none) return ideal;
    const Real x = (ideal.x - center.x) / focal.x;
    const Real y = (ideal.y - center.y) / focal.y;
    const Real r = x * x + y * y;
    const Real scale = radial(r);
    const Real bent_x =
        x * scale + 2 * k[2] * x * y + k[3] * (r + 2 * x * x) + r * (k[8] + r * k[9]);
    const Real bent_y =
        y * scale + k[2] * (r + 2 * y * y) + 2 * k[3] * x * y + r * (k[10] + r * k[11]);
    return {bent_x * focal.x + center.x, bent_y * focal.y + center.y};
  }

  /// By Newton's method, which needs float64. NaN for a pixel that nothing within reach falls on.
  TRILUME_INLINE Vec2<Real> to_ideal(Vec2<Real> pixel) const {
    if (is_none) return pixel;
    constexpr Real h = 1e-3;
    // From the centre outward, so that it ends on the near side of a fold.
    Vec2<Real> ideal{(pixel.x + center.x) / 2, (pixel.y + center.y) / 2};
    for (int step = 0; step < 30; ++step) {
      const Vec2<Real> at = to_frame(ideal);
      const Vec2<Real> miss{pixel.x - at.x, pixel.y - at.y};
      if (miss.x * miss.x + miss.y * miss.y < 1e-10 && covers(ideal)) return ideal;
      const Vec2<Real> right = to_frame({ideal.x + h, ideal.y});
      const Vec2<Real> below = to_frame({ideal.x, ideal.y + h});
      const Vec2<Real> a{right.x - at.x, right.y - at.y};
      const Vec2<Real> b{below.x - at.x, below.y - at.y};
      const Real scale = h / (a.x * b.y - a.y * b.x);
      ideal.x += scale * (miss.x * b.y - miss.y * b.x);
      ideal.y += scale * (a.x * miss.y - a.y * miss.x);
    }
    return {NAN, NAN};
  }

  TRILUME_INLINE Real radial(Real r) const {
    return (1 + r * (k[0] + r * (k[1] + r * k[4]))) / (1 + r * (k[5] + r * (k[6] + r * k[7])));
  }
};

}  // namespace trilume::ar
