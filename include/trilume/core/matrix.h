#pragma once

#include <array>

#include "trilume/core/vec.h"

namespace trilume {

/// A transform of column vectors, p' = M p, stored row by row, with the translation in the last
/// column. It starts as the identity. `a * b` applies `b` first.
struct Matrix4 {
  std::array<std::array<double, 4>, 4> rows{
      {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

  static Matrix4 translation(Vec3d offset);
  static Matrix4 scaling(Vec3d factors);
  /// Rotates by `degrees` about x, then y, then z. It is exact at multiples of 90.
  static Matrix4 rotation(Vec3d degrees);

  bool operator==(const Matrix4&) const = default;
};

Matrix4 operator*(const Matrix4& a, const Matrix4& b);
Matrix4 transposed(const Matrix4& matrix);

bool is_finite(const Matrix4& matrix);
/// Whether the last row is 0, 0, 0, 1.
bool is_affine(const Matrix4& matrix);
/// Whether the matrix is a rotation and a translation, to three decimals.
bool is_rigid(const Matrix4& matrix);
/// Returns the determinant of the upper-left 3x3 block, which is negative for a transform that
/// mirrors.
double linear_determinant(const Matrix4& matrix);
/// Whether the upper-left 3x3 block is singular, to within rounding and at any scale.
bool is_singular(const Matrix4& matrix);
/// Inverts an affine matrix. Throws ArgumentError for any other, and for a singular one.
Matrix4 affine_inverse(const Matrix4& matrix);

/// Both use the first three rows alone.
Vec3d transform_point(const Matrix4& matrix, Vec3d point);
Vec3d transform_vector(const Matrix4& matrix, Vec3d vector);

}  // namespace trilume
