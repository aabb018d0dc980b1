#include "vision/geometry/least_squares.h"

#include <Eigen/Cholesky>

namespace trilume::vision {

template <int N>
auto NormalEquations<N>::solve() -> std::optional<Vector> {
  using Matrix = Eigen::Matrix<double, N, N>;
  using Column = Eigen::Matrix<double, N, 1>;
  Eigen::Map<Matrix> sums(matrix_.data());
  const Eigen::LLT<Matrix> cholesky(sums);
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  // A pivot that is lost in rounding means that its unknown depends on the others.
  for (int i = 0; i < N; ++i) {
    const double root = cholesky.matrixLLT()(i, i);
    if (!(root * root > 1e-13 * sums(i, i))) return std::nullopt;
  }
  sums = cholesky.matrixLLT();
  Vector unknowns = right_;
  Eigen::Map<Column> column(unknowns.data());
  cholesky.solveInPlace(column);
  return unknowns;
}

template <int N>
double NormalEquations<N>::variance(const Vector& row) const {
  // With J^T J = L L^T, the variance row^T (J^T J)^-1 row is the squared length of L^-1 row.
  Eigen::Matrix<double, N, 1> whitened(row.data());
  const Eigen::Map<const Eigen::Matrix<double, N, N>> factor(matrix_.data());
  factor.template triangularView<Eigen::Lower>().solveInPlace(whitened);
  return whitened.squaredNorm();
}

// A pose has six unknowns, and a homography has eight.
template class NormalEquations<6>;
template class NormalEquations<8>;

}  // namespace trilume::vision
