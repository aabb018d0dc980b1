#pragma once

#include <array>
#include <optional>

namespace trilume::vision {

/// The normal equations (J^T J) x = J^T r of a linear least-squares problem in N unknowns.
/// least_squares.cpp instantiates each N that is used, which keeps Eigen out of this header.
template <int N>
class NormalEquations {
 public:
  using Vector = std::array<double, N>;

  /// Makes equations whose J^T J has the elements `element(row, column)`, and whose J^T r is zero.
  template <class Element>
  static NormalEquations with_matrix(const Element& element) {
    NormalEquations equations;
    for (int i = 0; i < N; ++i) {
      for (int j = i; j < N; ++j) equations.matrix_[i * N + j] = element(j, i);
    }
    return equations;
  }

  /// Adds the equation jacobian_row . x = residual.
  void add(const Vector& jacobian_row, double residual) {
    for (int i = 0; i < N; ++i) {
      for (int j = i; j < N; ++j) matrix_[i * N + j] += jacobian_row[i] * jacobian_row[j];
      right_[i] += jacobian_row[i] * residual;
    }
  }

  /// Returns x, or nothing if the equations do not determine it. The Cholesky factor replaces the
  /// sums, so this can be called only once.
  std::optional<Vector> solve();

  /// After `solve`, returns the variance of row . x, if each residual has a variance of 1.
  double variance(const Vector& row) const;

 private:
  /// J^T J in column-major order. It is symmetric, so only its lower triangle is summed.
  std::array<double, std::size_t{N} * N> matrix_{};
  Vector right_{};
};

}  // namespace trilume::vision
