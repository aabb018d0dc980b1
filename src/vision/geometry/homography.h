#pragma once

// Projective maps between planes (Hartley and Zisserman 2004, Multiple View Geometry).

#include <array>

#include "core/math/mat3.h"

namespace trilume::vision {

using Point = Vec2<double>;
using Quad = std::array<Point, 4>;

inline Point widened(Vec2f a) { return {a.x, a.y}; }
inline Vec2f narrowed(Point a) { return {static_cast<float>(a.x), static_cast<float>(a.y)}; }

/// The corners of the unit square, clockwise from its top left, with y down.
constexpr Quad unit_corners{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};

/// The matrix H that takes (x, y) to (u / w, v / w), where (u, v, w) = H (x, y, 1).
struct Homography : Mat3d {
  Homography() : Mat3d(diagonal(1)) {}
  explicit Homography(const Mat3d& matrix) : Mat3d(matrix) {}

  /// Returns the affine map that has these first two rows.
  static Homography affine(Vec3d first, Vec3d second) {
    return Homography({first, second, {0, 0, 1}});
  }
  /// Returns the map that scales each axis, and then shifts.
  static Homography stretch(Point scale, Point shift) {
    return affine({scale.x, 0, shift.x}, {0, scale.y, shift.y});
  }
  /// Returns the map from an image's pixels to those of a resized copy with the same outer edges.
  static Homography resizing(Vec2i from, Vec2i to) {
    const Point scale{static_cast<double>(to.x) / from.x, static_cast<double>(to.y) / from.y};
    return stretch(scale, (scale - Point{1, 1}) * 0.5);
  }
  /// Returns the map that takes four points to four others, scaled so that its last element is 1.
  static Homography between(const Quad& from, const Quad& to);

  /// Returns w, the projective depth of a point.
  double depth(Point p) const { return z.x * p.x + z.y * p.y + z.z; }
  Point operator()(Point p) const {
    return Point{x.x * p.x + x.y * p.y + x.z, y.x * p.x + y.y * p.y + y.z} * (1 / depth(p));
  }
  Quad operator()(const Quad& q) const {
    return {(*this)(q[0]), (*this)(q[1]), (*this)(q[2]), (*this)(q[3])};
  }
  /// Returns the map's Jacobian at `p`, times `along`.
  Point derivative(Point p, Point along) const {
    const Vec3d moved = *this * Vec3d{along.x, along.y, 0};
    return (Point{moved.x, moved.y} - (*this)(p)*moved.z) * (1 / depth(p));
  }

  const Mat3d& matrix() const { return *this; }
  friend Homography operator*(const Homography& a, const Homography& b) {
    return Homography(a.matrix() * b.matrix());
  }
  friend Homography inverse(const Homography& a) { return Homography(inverse(a.matrix())); }
};

/// Whether a camera could see the unit square so: not mirrored, and wholly in front.
bool is_plausible(const Homography& homography);

/// Returns the largest distance between the two images of a corner of the unit square.
double corner_distance(const Homography& a, const Homography& b);

}  // namespace trilume::vision
