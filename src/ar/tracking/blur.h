#pragma once

#include <algorithm>

#include "ar/tracking/algebra.h"

namespace trilume::ar {

/// The covariance of what a point is spread into.
struct Blur {
  double xx = 0;
  double xy = 0;
  double yy = 0;

  /// Of a point that moves steadily by so much.
  static Blur of_motion(Point move) {
    return {move.x * move.x / 12, move.x * move.y / 12, move.y * move.y / 12};
  }

  Blur operator+(const Blur& other) const { return {xx + other.xx, xy + other.xy, yy + other.yy}; }
  Blur operator*(double factor) const { return {xx * factor, xy * factor, yy * factor}; }
  /// After a `Matrix3::stretch`.
  Blur under(const Matrix3& stretch) const {
    const Point scale{stretch.x.x, stretch.y.y};
    return {xx * scale.x * scale.x, xy * scale.x * scale.y, yy * scale.y * scale.y};
  }

  /// The variances along its axes, and the direction of the first.
  double widest() const { return (xx + yy + std::hypot(xx - yy, 2 * xy)) / 2; }
  double narrowest() const { return xx + yy - widest(); }
  Point direction() const {
    const double angle = std::atan2(2 * xy, xx - yy) / 2;
    return {std::cos(angle), std::sin(angle)};
  }

  /// With no variance below 0, or above `most`.
  Blur clamped(double most) const {
    const double even = std::clamp(narrowest(), 0.0, most);
    return Blur{even, 0, even} +
           of_motion(direction()) * (12 * (std::clamp(widest(), 0.0, most) - even));
  }
};

}  // namespace trilume::ar
