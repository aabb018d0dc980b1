#include "io/mesh/gltf/write/decomposition.h"

#include <algorithm>
#include <array>

namespace trilume::gltf_writing {
namespace {

using Columns = std::array<Vec3d, 3>;

constexpr Columns unit_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

Columns columns_of(const Matrix4& matrix) {
  const Mat3d linear = linear_part(matrix);
  return {linear.column(0), linear.column(1), linear.column(2)};
}

bool are_orthogonal(const Columns& columns, double max_cosine) {
  const auto cosine = [&](int i) {
    return std::fabs(dot(normalized(columns[i]), normalized(columns[(i + 1) % 3])));
  };
  return std::max({cosine(0), cosine(1), cosine(2)}) <= max_cosine;
}

constexpr double float32_cosine = 2e-6;

/// Turns the columns of A into those of A V, which are orthogonal, and returns those of the
/// rotation V. This is the one-sided Jacobi method for the singular value decomposition.
Columns orthogonalize(Columns& a) {
  Columns v = unit_axes;
  for (int step = 0; step < 60 && !are_orthogonal(a, 1e-15); ++step) {
    const int p = step % 3;
    const int q = (p + 1) % 3;
    if (dot(a[p], a[q]) == 0) continue;
    const double angle = std::atan(2 * dot(a[p], a[q]) / (dot(a[p], a[p]) - dot(a[q], a[q]))) / 2;
    for (Columns* columns : {&a, &v}) {
      const Vec3d first = (*columns)[p];
      const Vec3d second = (*columns)[q];
      (*columns)[p] = first * std::cos(angle) + second * std::sin(angle);
      (*columns)[q] = second * std::cos(angle) - first * std::sin(angle);
    }
  }
  return v;
}

/// Returns a rotation whose axes lie along orthogonal columns, any of which may be zero.
Columns axes_along(const Columns& columns) {
  std::array order{0, 1, 2};
  std::ranges::stable_sort(order, std::greater{}, [&](int i) { return length(columns[i]); });
  const auto [first, second, third] = order;
  Columns axes = unit_axes;
  if (length(columns[first]) == 0) return axes;
  axes[first] = normalized(columns[first]);
  for (const Vec3d candidate : {columns[second], unit_axes[second], unit_axes[third]}) {
    const Vec3d rest =
        normalized(candidate) - axes[first] * dot(normalized(candidate), axes[first]);
    axes[second] = normalized(rest);
    if (length(rest) > 0.5) break;
  }
  axes[third] = cross(axes[(third + 1) % 3], axes[(third + 2) % 3]);
  return axes;
}

}  // namespace

bool is_decomposable(const Matrix4& matrix) {
  // Readers find the determinant in float32.
  const double size = std::fabs(linear_determinant(matrix));
  return size > 1e-30 && size < 1e30 && are_orthogonal(columns_of(matrix), float32_cosine);
}

Decomposition decompose(const Matrix4& matrix) {
  Decomposition result{.outer = {.translation = translation_part(matrix)}};
  Columns columns = columns_of(matrix);
  if (!are_orthogonal(columns, float32_cosine)) {
    const Columns v = orthogonalize(columns);
    result.inner = {.rotation = quaternion_of({v[0], v[1], v[2]})};
  }
  const Columns axes = axes_along(columns);
  result.outer.rotation = quaternion_of(Mat3d::from_columns(axes[0], axes[1], axes[2]));
  for (int i = 0; i < 3; ++i) result.outer.scale.set(i, dot(axes[i], columns[i]));
  return result;
}

}  // namespace trilume::gltf_writing
