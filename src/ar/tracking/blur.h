#pragma once

#include <algorithm>

#include "ar/tracking/unit_target.h"

namespace trilume::ar {

/// A blur, as the covariance of its point spread function.
struct Blur {
  double xx = 0;
  double xy = 0;
  double yy = 0;

  /// Returns the blur of a point that moves steadily by `move` while the shutter is open.
  static Blur of_motion(Point move) {
    return {move.x * move.x / 12, move.x * move.y / 12, move.y * move.y / 12};
  }

  Blur operator+(const Blur& other) const { return {xx + other.xx, xy + other.xy, yy + other.yy}; }
  Blur operator*(double factor) const { return {xx * factor, xy * factor, yy * factor}; }
  /// Returns this blur after a `Homography::stretch`.
  Blur under(const Homography& stretch) const {
    const Point scale{stretch.x.x, stretch.y.y};
    return {xx * scale.x * scale.x, xy * scale.x * scale.y, yy * scale.y * scale.y};
  }

  /// These return the two eigenvalues, and the eigenvector of the larger.
  double widest() const { return (xx + yy + std::hypot(xx - yy, 2 * xy)) / 2; }
  double narrowest() const { return xx + yy - widest(); }
  Point direction() const {
    const double angle = std::atan2(2 * xy, xx - yy) / 2;
    return {std::cos(angle), std::sin(angle)};
  }

  /// Returns this blur with its eigenvalues clamped between 0 and `most`.
  Blur clamped(double most) const {
    const double even = std::clamp(narrowest(), 0.0, most);
    return Blur{even, 0, even} +
           of_motion(direction()) * (12 * (std::clamp(widest(), 0.0, most) - even));
  }
};

}  // namespace trilume::ar
