// The weights of the named filters.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "trilume/image/filter.h"

#include "core/require.h"

namespace trilume {
namespace {

void require_size(std::string_view what, Index size) {
  require(size >= 1 && size <= max_filter_size, "filter: {} must be from 1 to {}, not {}", what,
          max_filter_size, size);
}

std::vector<float> narrowed(const std::vector<double>& weights) {
  for (std::size_t k = 0; k < weights.size(); ++k)
    require(std::fabs(weights[k]) <= FLT_MAX, "filter: weight {} is {}", k, weights[k]);
  return {weights.begin(), weights.end()};
}

int radius_for(double sigma, std::optional<int> radius, int least) {
  constexpr int most = max_filter_size / 2;
  require(sigma > 0 && 3 * sigma <= most, "filter: sigma must be above 0 and at most {}, not {}",
          most / 3, sigma);
  const int chosen = radius.value_or(static_cast<int>(std::ceil(3 * sigma)));
  require(chosen >= least && chosen <= most, "filter: radius must be from {} to {}, not {}", least,
          most, chosen);
  return chosen;
}

/// Samples x^`power` exp(-x² / 2σ²), and scales it so that its moment of that power is 1.
std::vector<double> gaussian_weights(double sigma, int radius, int power) {
  std::vector<double> weights;
  double moment = 0;
  for (Index x = -radius; x <= radius; ++x) {
    const auto factor = static_cast<double>(power == 0 ? 1 : x);
    // Weights are computed relative to the largest, which a tiny sigma would otherwise take to
    // zero.
    const auto excess = static_cast<double>(x * x - power);
    weights.push_back(excess <= 0 ? factor : factor * std::exp(-0.5 * excess / sigma / sigma));
    moment += factor * weights.back();
  }
  for (double& weight : weights) weight /= moment;
  return weights;
}

Filter derivative(ImageAxis axis, const std::vector<double>& along,
                  const std::vector<double>& across) {
  return axis == ImageAxis::x ? Filter::separable(along, across) : Filter::separable(across, along);
}

}  // namespace

Filter Filter::box(int width, std::optional<int> height) {
  const auto mean = [](int size) {
    require_size("a box's side", size);
    return std::vector(size, 1.0 / size);
  };
  return separable(mean(width), mean(height.value_or(width)));
}

Filter Filter::gaussian(double sigma, std::optional<int> radius) {
  const std::vector<double> weights = gaussian_weights(sigma, radius_for(sigma, radius, 0), 0);
  return separable(weights, weights);
}

Filter Filter::gaussian_derivative(ImageAxis axis, double sigma, std::optional<int> radius) {
  const int reach = radius_for(sigma, radius, 1);
  return derivative(axis, gaussian_weights(sigma, reach, 1), gaussian_weights(sigma, reach, 0));
}

Filter Filter::sobel(ImageAxis axis) { return derivative(axis, {-1, 0, 1}, {1, 2, 1}); }

Filter Filter::scharr(ImageAxis axis) { return derivative(axis, {-1, 0, 1}, {3, 10, 3}); }

Filter Filter::separable(const std::vector<double>& along_x, const std::vector<double>& along_y) {
  require_size("the number of weights along x", std::ssize(along_x));
  require_size("the number of weights along y", std::ssize(along_y));
  Filter made = kernel(static_cast<int>(along_x.size()), along_x);
  made.height_ = static_cast<int>(along_y.size());
  made.along_y_ = narrowed(along_y);
  return made;
}

Filter Filter::kernel(int width, const std::vector<double>& weights) {
  require_size("a kernel's width", width);
  require(std::ssize(weights) % width == 0, "filter: {} weights do not make rows of {}",
          weights.size(), width);
  require_size("a kernel's height", std::ssize(weights) / width);
  Filter made;
  made.width_ = width;
  made.height_ = static_cast<int>(std::ssize(weights) / width);
  made.weights_ = narrowed(weights);
  return made;
}

double Filter::gain() const {
  const auto sum = [](const std::vector<float>& all) {
    return std::accumulate(all.begin(), all.end(), 0.0);
  };
  return sum(weights_) * (is_separable() ? sum(along_y_) : 1);
}

bool Filter::is_average() const {
  const auto has_negative = [](const std::vector<float>& all) {
    return std::ranges::any_of(all, [](float weight) { return weight < 0; });
  };
  return gain() >= 0.5 || (gain() > 0 && !has_negative(weights_) && !has_negative(along_y_));
}

}  // namespace trilume
