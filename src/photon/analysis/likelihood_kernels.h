#pragma once

#include "trilume/photon/likelihood.h"

#include "core/parallel/kernel.h"

namespace trilume {
namespace photon {

/// One axis of the density: time, or charge.
struct PdfAxis {
  /// The arrays are empty for a charge that plays no part.
  Span<const double> simulated;
  Span<const double> observed;
  Window window;
  int bins;
  double min_width;

  TRILUME_INLINE bool holds(double value) const {
    return value >= window.low && value < window.high;
  }
  TRILUME_INLINE double size() const { return window.high - window.low; }
  TRILUME_INLINE int bin_of(double value) const {
    return minimum(static_cast<int>((value - window.low) / size() * bins), bins - 1);
  }
};

struct SimulatedHits {
  PdfAxis axes[2];
  int axis_count;
  Index readouts;
  Index channels;

  /// Calls `visit(place in the arrays)` for each of a channel's hits within the windows.
  template <class Visit>
  TRILUME_INLINE void for_hits(Index channel, const Visit& visit) const {
    for (Index place = channel; place < readouts * channels; place += channels) {
      if (axes[0].holds(axes[0].simulated[place]) &&
          (axis_count == 1 || axes[1].holds(axes[1].simulated[place])))
        visit(place);
    }
  }

  TRILUME_INLINE Index bins() const {
    return Index{axes[0].bins} * (axis_count == 1 ? 1 : axes[1].bins);
  }
  TRILUME_INLINE Index bin_of(Span<const double> PdfAxis::* values, Index place) const {
    const Index time_bin = axes[0].bin_of((axes[0].*values)[place]);
    return axis_count == 1 ? time_bin
                           : time_bin * axes[1].bins + axes[1].bin_of((axes[1].*values)[place]);
  }
};

struct FillHistograms {
  static constexpr int block_size = 32;
  static constexpr Index grain = 16;
  SimulatedHits hits;
  Span<std::uint32_t> counts;

  TRILUME_HD void operator()(Index channel) const {
    hits.for_hits(channel, [&](Index place) {
      ++counts[channel * hits.bins() + hits.bin_of(&PdfAxis::simulated, place)];
    });
  }
};

/// Computes each channel's hit probability p and density f, and its term of the negative
/// log-likelihood: -log(p f) if it was hit, and -log(1 - p) if not.
struct EvaluateChannels {
  static constexpr int block_size = 32;
  static constexpr Index grain = 16;
  SimulatedHits hits;
  PdfMethod method;
  Index neighbors;
  double bandwidth_scale;
  bool widen_tails;
  /// For adaptive bins, a max-heap of the nearest distances for each channel: `neighbors` by
  /// channels.
  Span<double> heaps;
  Span<double> probability;
  Span<double> density;
  Span<double> relative_error;
  /// Each channel's part of the negative log-likelihood.
  Span<double> terms;

  struct Estimate {
    double density;
    /// The effective number of hits that the estimate rests on.
    double support;
  };

  TRILUME_HD void operator()(Index channel) const {
    double count = 0;
    hits.for_hits(channel, [&](Index) { ++count; });
    const auto readouts = static_cast<double>(hits.readouts);
    const double p = minimum(maximum(count, 0.5), readouts - 0.5) / readouts;
    bool is_hit = true;
    double volume = 1;
    for (int k = 0; k < hits.axis_count; ++k) {
      is_hit = is_hit && hits.axes[k].holds(hits.axes[k].observed[channel]);
      volume *= hits.axes[k].size();
    }
    Estimate found{NAN, NAN};
    if (is_hit) {
      found = count == 0                       ? Estimate{0, 0}
              : method == PdfMethod::histogram ? from_bin(channel, count, volume)
              : method == PdfMethod::adaptive  ? from_adaptive_bins(channel, count)
                                               : from_kernels(channel, count, volume);
      if (!(found.density > 0)) found = {1 / volume, 0};
    }
    probability[channel] = p;
    density[channel] = found.density;
    relative_error[channel] = 1 / std::sqrt(found.support);
    terms[channel] = -std::log(is_hit ? p : 1 - p) - (is_hit ? std::log(found.density) : 0);
  }

  TRILUME_INLINE Estimate from_bin(Index channel, double count, double volume) const {
    const Index bin = hits.bin_of(&PdfAxis::observed, channel);
    double inside = 0;
    hits.for_hits(channel, [&](Index place) {
      inside += hits.bin_of(&PdfAxis::simulated, place) == bin ? 1 : 0;
    });
    return {inside * static_cast<double>(hits.bins()) / (count * volume), inside};
  }

  /// The k-nearest-neighbour estimate f = k / (n width) on each axis (Loftsgaarden and Quesenberry
  /// 1965, "A nonparametric estimate of a multivariate density function").
  TRILUME_INLINE Estimate from_adaptive_bins(Index channel, double count) const {
    double product = 1;
    double variance = 0;
    for (int k = 0; k < hits.axis_count; ++k) {
      const PdfAxis& axis = hits.axes[k];
      const Index wanted = minimum(neighbors, static_cast<Index>(count));
      for (Index slot = 0; slot < wanted; ++slot) heap(channel, slot) = INFINITY;
      double near = 0;
      hits.for_hits(channel, [&](Index place) {
        const double distance = std::fabs(axis.simulated[place] - axis.observed[channel]);
        near += 2 * distance <= axis.min_width ? 1 : 0;
        if (distance < heap(channel, 0)) replace_largest(channel, wanted, distance);
      });
      const double inside = maximum(near, static_cast<double>(wanted));
      product *= inside / (count * maximum(axis.min_width, 2 * heap(channel, 0)));
      variance += 1 / inside;
    }
    return {product, 1 / variance};
  }

  TRILUME_INLINE double& heap(Index channel, Index slot) const {
    return heaps[slot * hits.channels + channel];
  }

  TRILUME_INLINE void replace_largest(Index channel, Index size, double value) const {
    Index slot = 0;
    for (Index child = 1; child < size; slot = child, child = 2 * slot + 1) {
      if (child + 1 < size && heap(channel, child + 1) > heap(channel, child)) ++child;
      if (heap(channel, child) <= value) break;
      heap(channel, slot) = heap(channel, child);
    }
    heap(channel, slot) = value;
  }

  struct Spread {
    double mean;
    double sigma;
    double bandwidth;
  };

  /// The bandwidth for n hits in d dimensions is sigma (4 / ((d + 2) n))^(1 / (d + 4)), by the rule
  /// of Silverman (1986, Density Estimation for Statistics and Data Analysis).
  TRILUME_INLINE Spread spread_of(const PdfAxis& axis, Index channel, double count) const {
    double sum = 0;
    hits.for_hits(channel, [&](Index place) { sum += axis.simulated[place]; });
    const double mean = sum / count;
    double squares = 0;
    hits.for_hits(channel, [&](Index place) {
      squares += (axis.simulated[place] - mean) * (axis.simulated[place] - mean);
    });
    const double sigma = std::sqrt(squares / count);
    const double silverman =
        sigma * std::pow(4 / ((hits.axis_count + 2) * count), 1.0 / (hits.axis_count + 4));
    return {mean, sigma, maximum(bandwidth_scale * silverman, axis.min_width / 2)};
  }

  /// A Gaussian round `centre`, truncated to the window and normalised there.
  TRILUME_INLINE double kernel(const PdfAxis& axis, const Spread& spread, double centre,
                               double at) const {
    double width = 1.4142135623730951 * spread.bandwidth;
    if (widen_tails && spread.sigma > 0) {
      // The width goes as 1 / sqrt(density), with a Gaussian as the pilot density (Abramson 1982,
      // "On bandwidth variation in kernel estimates: a square root law").
      const double z = (centre - spread.mean) / spread.sigma;
      width *= minimum(std::exp(maximum(z * z - 1, 0.0) / 4), 4.0);
    }
    const double inside = std::erf((axis.window.high - centre) / width) -
                          std::erf((axis.window.low - centre) / width);
    const double offset = (at - centre) / width;
    return 1.1283791670955126 * std::exp(-offset * offset) / (width * inside);
  }

  TRILUME_INLINE Estimate from_kernels(Index channel, double count, double volume) const {
    Spread spreads[2]{};
    for (int k = 0; k < hits.axis_count; ++k) spreads[k] = spread_of(hits.axes[k], channel, count);
    double sum = 0;
    double squares = 0;
    hits.for_hits(channel, [&](Index place) {
      double product = 1;
      for (int k = 0; k < hits.axis_count; ++k) {
        const PdfAxis& axis = hits.axes[k];
        product *= kernel(axis, spreads[k], axis.simulated[place], axis.observed[channel]);
      }
      sum += product;
      squares += product * product;
    });
    // The floor is half a hit spread over the whole window, so that one stray observed hit cannot
    // outweigh all the others.
    return {maximum(sum, 0.5 / volume) / count, squares > 0 ? sum * sum / squares : 1};
  }
};

}  // namespace photon

TRILUME_KERNEL(photon::FillHistograms);
TRILUME_KERNEL(photon::EvaluateChannels);

}  // namespace trilume
