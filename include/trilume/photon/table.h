#pragma once

// Optical photons use mm, ns and MeV, and vacuum wavelengths in nm.

#include <utility>
#include <vector>

namespace trilume::photon {

/// The speed of light in a vacuum, in mm/ns.
constexpr double speed_of_light = 299.792458;

/// A property as a function of wavelength: linear between its points, and constant beyond them. `x`
/// must not fall; a value that repeats makes a step. An empty table leaves the property at its
/// default.
struct Table {
  std::vector<double> x;
  std::vector<double> y;

  Table() = default;
  Table(double constant) : x{0}, y{constant} {}
  Table(std::vector<double> at, std::vector<double> values)
      : x(std::move(at)), y(std::move(values)) {}

  bool empty() const { return y.empty(); }
  /// Interpolates the table. An empty one gives 0.
  double operator()(double at) const;
};

/// One part of a scintillator's or a wavelength shifter's delay, with the density
/// exp(-t / time) - exp(-t / rise).
struct Decay {
  double time = 0;
  /// Shares are relative to their sum.
  double share = 1;
  double rise = 0;
};

/// A random quantity, held as a cumulative distribution that is linear between its points. The
/// static functions that make one throw ArgumentError.
class Distribution {
 public:
  /// A distribution that always gives that value.
  Distribution(double value = 0) : x_{value, value}, cumulative_{0, 1} {}

  /// `cumulative` rises from 0, and is divided by its last value.
  static Distribution from_cdf(std::vector<double> x, std::vector<double> cumulative);
  /// A density that is linear between its points and zero beyond them, in any scale.
  static Distribution from_density(const std::vector<double>& x,
                                   const std::vector<double>& density);
  /// There is one more edge than there are counts.
  static Distribution from_histogram(std::vector<double> edges, const std::vector<double>& counts);
  static Distribution uniform(double low, double high);
  /// A Gaussian that is truncated at `low` and `high`, and at six standard deviations.
  static Distribution gaussian(double mean, double sigma, double low = -1e300, double high = 1e300);
  static Distribution decay(const std::vector<Decay>& parts);

  const std::vector<double>& x() const { return x_; }
  /// The cumulative probability at each `x`, which rises from 0 to 1.
  const std::vector<double>& cumulative() const { return cumulative_; }

 private:
  std::vector<double> x_;
  std::vector<double> cumulative_;
};

}  // namespace trilume::photon
