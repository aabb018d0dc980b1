#pragma once

// The likelihood of an observed event, under densities that are estimated from simulated events.

#include <cstdint>
#include <optional>

#include "trilume/photon/propagate.h"

namespace trilume::photon {

/// The half-open interval from `low` up to, but not including, `high`.
struct Window {
  double low = 0;
  double high = 0;
};

/// How a channel's probability density is estimated from its simulated hits.
enum class PdfMethod : std::uint8_t {
  histogram,
  /// A nearest-neighbour estimate: a bin round the observed value widens until it holds enough
  /// hits.
  adaptive,
  /// A kernel density estimate: Gaussians round the simulated hits, each normalised within the
  /// window.
  kernel,
};

struct PdfOptions {
  PdfMethod method = PdfMethod::adaptive;
  /// A hit outside the windows, simulated or observed, counts as no hit. Without a charge window,
  /// charge plays no part.
  Window time_window{-100, 1000};
  std::optional<Window> charge_window;

  int time_bins = 100;
  int charge_bins = 10;

  /// The width of the narrowest adaptive bin. Half of it is the kernels' least bandwidth.
  double min_time_width = 0.2;
  double min_charge_width = 0.1;
  /// How many hits an adaptive bin should hold.
  int neighbors = 320;

  /// Multiplies the bandwidth of Silverman's rule.
  double bandwidth_scale = 1;
  /// Whether hits more than one standard deviation from the mean get up to four times that
  /// bandwidth.
  bool widen_tails = false;
};

/// A view of dense read-outs, such as those of `Channels`. Each array is read-outs by channels.
struct Readouts {
  View<const double> time;
  /// The charges may be empty if they play no part.
  View<const double> charge;
  Index channel_count = 0;
};

/// Views every read-out of every event. Throws ArgumentError for sparse channels.
Readouts readouts_of(const Channels& channels);

struct Likelihood {
  /// The negative logarithm of the likelihood.
  double nll = 0;
  /// Each channel's hit probability: the fraction of the simulated read-outs that hit it, kept half
  /// a read-out from 0 and from 1.
  Buffer<double> probability;
  /// Each channel's density at the observed hit, or NaN without one. Where the simulation gives no
  /// density, it is one over the windows' size.
  Buffer<double> density;
  /// The relative error of each density: 1 / sqrt(n), for the n hits that it rests on.
  Buffer<double> relative_error;
};

/// Evaluates the likelihood of `observed`, which is one read-out. A time outside the window, such
/// as `unhit_time`, is no hit. Throws ArgumentError.
Likelihood likelihood(Context& context, const Readouts& simulated, const Readouts& observed,
                      const PdfOptions& options = {});

/// Counts the simulated hits by channel, time bin and charge bin. Without a charge window there is
/// one charge bin.
Buffer<std::uint32_t> histogram(Context& context, const Readouts& simulated,
                                const PdfOptions& options = {});

}  // namespace trilume::photon
