#include "trilume/photon/table.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/require.h"
#include "photon/optics/checks.h"

namespace trilume::photon {
namespace {

void refuse(const std::optional<TableFault>& fault, std::string_view what) {
  if (fault) throw ArgumentError(fault->describe(what));
}

/// The cumulative distribution of the density exp(-t / time) - exp(-t / rise), with its limits
/// where a time is 0 or the two are equal.
double decayed(const Decay& part, double t) {
  const double slow = std::max(part.time, part.rise);
  const double fast = std::min(part.time, part.rise);
  if (slow == 0) return 1;
  if (fast == 0) return -std::expm1(-t / slow);
  if (slow - fast < 1e-6 * slow) return -std::expm1(-t / slow) - t / slow * std::exp(-t / slow);
  return (fast * std::expm1(-t / fast) - slow * std::expm1(-t / slow)) / (slow - fast);
}

}  // namespace

double Table::operator()(double at) const {
  if (empty()) return 0;
  const auto after = static_cast<std::size_t>(std::ranges::upper_bound(x, at) - x.begin());
  if (after == 0) return y.front();
  if (after == x.size() || at == x[after - 1] || y[after - 1] == y[after]) return y[after - 1];
  const double along = (at - x[after - 1]) / (x[after] - x[after - 1]);
  return y[after - 1] * (1 - along) + y[after] * along;
}

Distribution Distribution::from_cdf(std::vector<double> x, std::vector<double> cumulative) {
  Table table(std::move(x), std::move(cumulative));
  refuse(find_cdf_fault(table, quantity::finite), "distribution: the CDF");
  const double total = table.y.back();
  for (double& value : table.y) value /= total;
  Distribution made;
  made.x_ = std::move(table.x);
  made.cumulative_ = std::move(table.y);
  return made;
}

Distribution Distribution::from_density(const std::vector<double>& x,
                                        const std::vector<double>& density) {
  refuse(find_fault({x, density}, quantity::finite, quantity::not_negative),
         "distribution: the density");
  require(x.size() > 1, "distribution: the density needs at least two points");
  const Index pieces = std::max<Index>(1, 2048 / std::ssize(x));
  std::vector<double> points{x[0]};
  std::vector<double> cumulative{0};
  for (std::size_t k = 1; k < x.size(); ++k) {
    for (Index piece = 1; piece <= pieces; ++piece) {
      const double along = static_cast<double>(piece) / static_cast<double>(pieces);
      const double middle = along - 0.5 / static_cast<double>(pieces);
      const double point = std::lerp(x[k - 1], x[k], along);
      cumulative.push_back(cumulative.back() +
                           (point - points.back()) * std::lerp(density[k - 1], density[k], middle));
      points.push_back(point);
    }
  }
  require(cumulative.back() > 0, "distribution: the density is zero throughout");
  return from_cdf(std::move(points), std::move(cumulative));
}

Distribution Distribution::from_histogram(std::vector<double> edges,
                                          const std::vector<double>& counts) {
  require(edges.size() == counts.size() + 1 && !counts.empty(),
          "distribution: a histogram of {} counts needs {} edges, not {}", counts.size(),
          counts.size() + 1, edges.size());
  std::vector<double> cumulative = counts;
  cumulative.push_back(0);
  refuse(find_fault({edges, cumulative}, quantity::finite, quantity::not_negative),
         "distribution: the histogram");
  std::exclusive_scan(cumulative.begin(), cumulative.end(), cumulative.begin(), 0.0);
  require(cumulative.back() > 0, "distribution: the histogram is empty");
  return from_cdf(std::move(edges), std::move(cumulative));
}

Distribution Distribution::uniform(double low, double high) {
  require(quantity::finite.contains(low) && quantity::finite.contains(high) && low <= high,
          "distribution: uniform needs a low end and then a high one, not {} and {}", low, high);
  return from_cdf({low, high}, {0, 1});
}

Distribution Distribution::gaussian(double mean, double sigma, double low, double high) {
  require(quantity::finite.contains(mean) && quantity::not_negative.contains(sigma),
          "distribution: a Gaussian cannot have the mean {} and the sigma {}", mean, sigma);
  require(low <= mean + 6 * sigma && high >= mean - 6 * sigma && low < high,
          "distribution: a Gaussian of mean {} and sigma {} has nothing from {} to {}", mean, sigma,
          low, high);
  low = std::max(low, mean - 6 * sigma);
  high = std::min(high, mean + 6 * sigma);
  if (low == high) return low;
  constexpr int pieces = 1024;
  const auto below = [&](double x) { return std::erf((x - mean) / (std::numbers::sqrt2 * sigma)); };
  std::vector<double> x{low};
  std::vector<double> cumulative{0};
  for (int k = 1; k <= pieces; ++k) {
    x.push_back(std::lerp(low, high, static_cast<double>(k) / pieces));
    cumulative.push_back(std::max(cumulative.back(), below(x.back()) - below(low)));
  }
  return from_cdf(std::move(x), std::move(cumulative));
}

Distribution Distribution::decay(const std::vector<Decay>& parts) {
  double shortest = INFINITY;
  double longest = 0;
  double total = 0;
  for (const auto& [time, share, rise] : parts) {
    require(quantity::delay.contains(time) && quantity::delay.contains(rise),
            "distribution: a decay time of {} with a rise time of {}; both must be {}", time, rise,
            quantity::delay.wanted);
    require(quantity::not_negative.contains(share),
            "distribution: a decay's share is {}, but must be {}", share,
            quantity::not_negative.wanted);
    for (const double scale : {time, rise})
      shortest = scale > 0 ? std::min(shortest, scale) : shortest;
    longest = std::max({longest, time, rise});
    total += share;
  }
  require(total > 0, "distribution: a decay needs a part with a share above 0");
  if (longest == 0) return 0.0;
  // Points 1% apart give each quantile to about 1e-4 of its time.
  std::vector<double> x{0, 0, std::max(shortest / 1000, longest * 1e-12)};
  while (x.back() < 20 * longest) x.push_back(x.back() * 1.01);
  std::vector<double> cumulative{0};
  for (std::size_t k = 1; k < x.size(); ++k) {
    double sum = 0;
    for (const Decay& part : parts) sum += part.share * decayed(part, x[k]);
    cumulative.push_back(std::max(cumulative.back(), sum));
  }
  return from_cdf(std::move(x), std::move(cumulative));
}

}  // namespace trilume::photon
