#include "photon/source/poisson.h"

#include <cmath>
#include <numbers>

namespace trilume::photon {
namespace {

/// The logarithm of the Poisson probability of k. From 16 on it uses Stirling's series for k!.
double log_probability(double k, double mean) {
  if (k < 16) {
    double ratio = 1;
    for (int factor = 1; factor <= static_cast<int>(k); ++factor) ratio *= mean / factor;
    return portable_log(ratio) - mean;
  }
  return k * portable_log(mean / k) + (k - mean) - 0.5 * portable_log(2 * std::numbers::pi * k) -
         (1.0 / 12 - 1 / (360 * k * k)) / k;
}

}  // namespace

Index sample_poisson(Random& random, double mean) {
  if (mean < 10) {
    // Counts the arrivals of a Poisson process, whose intervals are exponential.
    Index count = 0;
    for (double left = mean; (left += portable_log(1 - random.uniform())) > 0;) ++count;
    return count;
  }
  // Algorithm PTRS of Hoermann (1993, "The transformed rejection method for generating Poisson
  // random variables").
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  while (true) {
    const double u = random.uniform() - 0.5;
    const double v = 1 - random.uniform();
    const double margin = 0.5 - std::fabs(u);
    if (margin < 0.013 && v > margin) continue;
    const double k = std::floor((2 * a / margin + b) * u + mean + 0.43);
    if (k < 0) continue;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if ((margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) ||
        portable_log(height) <= log_probability(k, mean))
      return static_cast<Index>(k);
  }
}

}  // namespace trilume::photon
