#pragma once

// RANSAC (Fischler and Bolles 1981, "Random sample consensus"), with the cost of MSAC (Torr and
// Zisserman 2000, "MLESAC"): the sum over the data of min(error^2, tolerance^2).

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/math/random.h"

namespace trilume::vision {

template <class Model>
struct Consensus {
  Model model{};
  double cost = INFINITY;
  /// The number of data within the tolerance; 0 if no sample gave a model.
  int inliers = 0;
};

/// Returns the best of `guess` and of the models of random samples. The seed is fixed, so the same
/// data always give the same result. There must be at least one datum.
///
/// `fit(indices)` returns the optional model through `SampleSize` data, among which one may repeat.
/// `squared_error(model, index)` measures one datum against a model.
template <int SampleSize, class Model, class Fit, class SquaredError>
Consensus<Model> ransac(std::size_t count, double tolerance, const std::optional<Model>& guess,
                        const Fit& fit, const SquaredError& squared_error) {
  Consensus<Model> best;
  const auto consider = [&](const std::optional<Model>& model) {
    if (!model) return;
    Consensus<Model> tried{*model, 0};
    for (std::size_t i = 0; i < count; ++i) {
      const double error = squared_error(tried.model, i);
      tried.cost += std::min(error, tolerance * tolerance);
      tried.inliers += error < tolerance * tolerance ? 1 : 0;
    }
    if (tried.cost < best.cost) best = tried;
  };
  consider(guess);

  constexpr int most_trials = 400;
  Random random(0, 0, 0);
  for (int trial = 0; trial < most_trials; ++trial) {
    // It stops once about ten samples can be expected to have held only inliers.
    if (trial * std::pow(best.inliers / static_cast<double>(count), SampleSize) > 10) break;
    std::array<std::size_t, SampleSize> sample{};
    for (std::size_t& index : sample) index = random.bits() % count;
    consider(fit(sample));
  }
  return best;
}

}  // namespace trilume::vision
