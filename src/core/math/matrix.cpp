#include "trilume/core/matrix.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "core/math/mat3.h"
#include "core/require.h"

namespace trilume {
namespace {

/// Whole quarter turns are taken out first, so that they come out exact.
std::pair<double, double> sine_and_cosine(double degrees) {
  int quarter_turns = 0;
  const double radians = std::remquo(degrees, 90.0, &quarter_turns) * (std::numbers::pi / 180);
  double sine = std::sin(radians);
  double cosine = std::cos(radians);
  for (int turn = 0; turn < (quarter_turns & 3); ++turn) cosine = -std::exchange(sine, cosine);
  return {sine, cosine};
}

Matrix4 rotation_about(int axis, double degrees) {
  const auto [sine, cosine] = sine_and_cosine(degrees);
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  Matrix4 matrix;
  matrix.rows[u][u] = cosine;
  matrix.rows[u][v] = -sine;
  matrix.rows[v][u] = sine;
  matrix.rows[v][v] = cosine;
  return matrix;
}

}  // namespace

Matrix4 Matrix4::translation(Vec3d offset) { return affine_matrix(Mat3d::diagonal(1), offset); }

Matrix4 Matrix4::scaling(Vec3d factors) {
  return affine_matrix({{factors.x, 0, 0}, {0, factors.y, 0}, {0, 0, factors.z}});
}

Matrix4 Matrix4::rotation(Vec3d degrees) {
  return rotation_about(2, degrees.z) * rotation_about(1, degrees.y) * rotation_about(0, degrees.x);
}

Matrix4 operator*(const Matrix4& a, const Matrix4& b) {
  Matrix4 product;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      double sum = 0;
      for (int k = 0; k < 4; ++k) sum += a.rows[row][k] * b.rows[k][column];
      product.rows[row][column] = sum;
    }
  }
  return product;
}

Matrix4 transposed(const Matrix4& matrix) {
  Matrix4 result;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) result.rows[row][column] = matrix.rows[column][row];
  }
  return result;
}

bool is_finite(const Matrix4& matrix) {
  return std::ranges::all_of(matrix.rows, [](const auto& row) {
    return std::ranges::all_of(row, [](double value) { return std::isfinite(value); });
  });
}

bool is_affine(const Matrix4& matrix) { return matrix.rows[3] == Matrix4{}.rows[3]; }

bool is_rigid(const Matrix4& matrix) {
  const auto [x, y, z] = linear_part(matrix);
  const double error = std::max({std::fabs(length(x) - 1), std::fabs(length(y) - 1),
                                 std::fabs(dot(x, y)), length(cross(x, y) - z)});
  return is_finite(matrix) && is_affine(matrix) && error < 1e-3;
}

double linear_determinant(const Matrix4& matrix) { return determinant(linear_part(matrix)); }

bool is_singular(const Matrix4& matrix) {
  // The determinant is zero to within rounding when it is tiny beside the products that it sums.
  const Mat3d linear = linear_part(matrix);
  const auto [a, b, c] = Mat3d{absolute(linear.x), absolute(linear.y), absolute(linear.z)};
  const double products =
      dot(a, Vec3d{b.y * c.z + b.z * c.y, b.z * c.x + b.x * c.z, b.x * c.y + b.y * c.x});
  return !(std::fabs(linear_determinant(matrix)) > 1e-14 * products);
}

Matrix4 affine_inverse(const Matrix4& matrix) {
  require(is_affine(matrix), "affine_inverse: the matrix's last row is not 0, 0, 0, 1");
  require(is_finite(matrix) && !is_singular(matrix), "affine_inverse: the matrix has no inverse");
  return affine_matrix(inverse(linear_part(matrix))) *
         Matrix4::translation(-translation_part(matrix));
}

Vec3d transform_vector(const Matrix4& matrix, Vec3d vector) { return linear_part(matrix) * vector; }

Vec3d transform_point(const Matrix4& matrix, Vec3d point) {
  return transform_vector(matrix, point) + translation_part(matrix);
}

}  // namespace trilume
