#include "vision/geometry/alignment_information.h"

#include <algorithm>

#include "vision/geometry/least_squares.h"

namespace trilume::vision {
namespace {

/// The monomial `factor` xⁱ yʲ.
struct Monomial {
  double factor = 0;
  int i = 0;
  int j = 0;

  double operator()(Point p) const { return factor * std::pow(p.x, i) * std::pow(p.y, j); }
};

/// The x and y of the motion that each of a homography's eight parameters gives, near the identity.
constexpr std::array<std::array<Monomial, 2>, 8> motions{{{{{1, 1, 0}, {}}},
                                                          {{{1, 0, 1}, {}}},
                                                          {{{1, 0, 0}, {}}},
                                                          {{{}, {1, 1, 0}}},
                                                          {{{}, {1, 0, 1}}},
                                                          {{{}, {1, 0, 0}}},
                                                          {{{1, 2, 0}, {1, 1, 1}}},
                                                          {{{1, 1, 1}, {1, 0, 2}}}}};

/// Returns the coefficients of 1, d and d² in (at + step d)ⁿ, for each n up to 4.
std::array<Vec3d, 5> expanded_powers(double at, double step) {
  std::array<Vec3d, 5> powers{{{1, 0, 0}}};
  for (std::size_t n = 1; n < powers.size(); ++n)
    powers[n] = powers[n - 1] * at + Vec3d{0, powers[n - 1].x, powers[n - 1].y} * step;
  return powers;
}

}  // namespace

AlignmentInformation::AlignmentInformation(Vec2i size)
    : middle_{(size.x - 1) / 2., (size.y - 1) / 2.}, unit_(std::max(middle_.x, middle_.y)) {}

void AlignmentInformation::add_window(Point center, const TensorMoments& moments) {
  const std::array xs = expanded_powers((center.x - middle_.x) / unit_, 1 / unit_);
  const std::array ys = expanded_powers((center.y - middle_.y) / unit_, 1 / unit_);
  const auto& [m, mx, my, mxx, mxy, myy] = moments;
  for (int i = 0; i <= degree; ++i) {
    const Vec3d x = xs[i];
    const Vec3d constant = m * x.x + mx * x.y + mxx * x.z;
    const Vec3d linear = my * x.x + mxy * x.y;
    for (int j = 0; i + j <= degree; ++j)
      sums_[i][j] += constant * ys[j].x + linear * ys[j].y + myy * (x.x * ys[j].z);
  }
}

double AlignmentInformation::corner_sigma(double false_share) const {
  const auto information = [&](int k, int l) {
    double sum = 0;
    for (int a = 0; a < 2; ++a) {
      for (int b = 0; b < 2; ++b) {
        const Monomial u = motions[k][a];
        const Monomial v = motions[l][b];
        const Vec3d tensor = sums_[u.i + v.i][u.j + v.j];
        const double discount = a == b ? false_share * (tensor.x + tensor.z) : 0;
        sum += u.factor * v.factor * (tensor[a + b] - discount);
      }
    }
    return sum;
  };
  NormalEquations<8> equations = NormalEquations<8>::with_matrix(information);
  if (!equations.solve()) return INFINITY;
  double largest = 0;
  for (const Point corner : unit_corners) {
    const Point at{corner.x * middle_.x / unit_, corner.y * middle_.y / unit_};
    double variance = 0;
    for (int axis = 0; axis < 2; ++axis) {
      NormalEquations<8>::Vector row{};
      for (int k = 0; k < 8; ++k) row[k] = motions[k][axis](at);
      variance += equations.variance(row);
    }
    largest = std::max(largest, variance);
  }
  return std::sqrt(largest);
}

}  // namespace trilume::vision
