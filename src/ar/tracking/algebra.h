#pragma once

// Points of a plane, 3x3 matrices and small least squares, on the host.

#include <array>
#include <cmath>
#include <optional>

#include "trilume/core/vec.h"

namespace trilume::ar {

using Point = Vec2<double>;
using Quad = std::array<Point, 4>;

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(Point a, double s) { return {a.x * s, a.y * s}; }
inline double square(Point a) { return a.x * a.x + a.y * a.y; }
inline double norm(Point a) { return std::sqrt(square(a)); }
/// Positive when `b` is clockwise from `a`, with y down.
inline double turn(Point a, Point b) { return a.x * b.y - a.y * b.x; }
inline Point widened(Vec2f a) { return {a.x, a.y}; }
inline Vec2f narrowed(Point a) { return {static_cast<float>(a.x), static_cast<float>(a.y)}; }

/// A homography or a rotation, by rows.
struct Matrix3 {
  Vec3d x{1, 0, 0};
  Vec3d y{0, 1, 0};
  Vec3d z{0, 0, 1};

  static Matrix3 of_columns(Vec3d a, Vec3d b, Vec3d c) {
    return {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}};
  }
  /// Scales, and then shifts.
  static Matrix3 stretch(Point scale, Point shift) {
    return {{scale.x, 0, shift.x}, {0, scale.y, shift.y}};
  }

  Vec3d column(int k) const { return {x[k], y[k], z[k]}; }
  Matrix3 transposed() const { return of_columns(x, y, z); }
  double determinant() const { return dot(x, cross(y, z)); }
  Matrix3 inverse() const {
    const double size = determinant();
    return of_columns(cross(y, z) / size, cross(z, x) / size, cross(x, y) / size);
  }

  Vec3d operator*(Vec3d v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  Matrix3 operator*(const Matrix3& other) const {
    const Matrix3 columns = other.transposed();
    return {columns * x, columns * y, columns * z};
  }

  /// As a homography: what it divides by, and where it takes a point.
  double depth(Point p) const { return z.x * p.x + z.y * p.y + z.z; }
  Point operator()(Point p) const {
    return Point{x.x * p.x + x.y * p.y + x.z, y.x * p.x + y.y * p.y + y.z} * (1 / depth(p));
  }
  Quad operator()(const Quad& q) const {
    return {(*this)(q[0]), (*this)(q[1]), (*this)(q[2]), (*this)(q[3])};
  }
  /// Where a small step from `p` leads.
  Point step(Point p, Point along) const {
    const Vec3d moved = *this * Vec3d{along.x, along.y, 0};
    return (Point{moved.x, moved.y} - (*this)(p)*moved.z) * (1 / depth(p));
  }
};

/// From the pixels of an image to those of its resized copy, whose outer edges are the same.
inline Matrix3 resizing(Vec2i from, Vec2i to) {
  const Point scale{static_cast<double>(to.x) / from.x, static_cast<double>(to.y) / from.y};
  return Matrix3::stretch(scale, (scale - Point{1, 1}) * 0.5);
}

/// Sums of a least-squares problem in N unknowns.
template <int N>
class NormalEquations {
 public:
  using Vector = std::array<double, N>;

  /// Asks that `slopes` times the unknowns be `wanted`.
  void add(const Vector& slopes, double wanted) {
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < N; ++j) matrix_[i][j] += slopes[i] * slopes[j];
      right_[i] += slopes[i] * wanted;
    }
  }

  /// By Cholesky's factors, which replace the sums. Nothing if the unknowns are not determined.
  std::optional<Vector> solve() {
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j <= i; ++j) {
        double rest = matrix_[i][j];
        for (int k = 0; k < j; ++k) rest -= matrix_[i][k] * matrix_[j][k];
        if (j == i && !(rest > 1e-13 * matrix_[i][i])) return std::nullopt;
        matrix_[i][j] = j < i ? rest / matrix_[j][j] : std::sqrt(rest);
      }
    }
    Vector unknowns = whitened(right_);
    for (int i = N - 1; i >= 0; --i) {
      for (int k = i + 1; k < N; ++k) unknowns[i] -= matrix_[k][i] * unknowns[k];
      unknowns[i] /= matrix_[i][i];
    }
    return unknowns;
  }

  /// After `solve`: that of `slopes` times the unknowns, if each equation's error has variance 1.
  double variance(const Vector& slopes) const {
    double sum = 0;
    for (const double part : whitened(slopes)) sum += part * part;
    return sum;
  }

 private:
  Vector whitened(Vector v) const {
    for (int i = 0; i < N; ++i) {
      for (int k = 0; k < i; ++k) v[i] -= matrix_[i][k] * v[k];
      v[i] /= matrix_[i][i];
    }
    return v;
  }

  std::array<Vector, N> matrix_{};
  Vector right_{};
};

}  // namespace trilume::ar
