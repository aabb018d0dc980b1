#pragma once

// How likely an observed event is, judged by simulated ones.

#include <cstdint>
#include <optional>

#include "trilume/photon/propagate.h"

namespace trilume::photon {

/// From `low` up to, but not including, `high`.
struct Window {
  double low = 0;
  double high = 0;
};

enum class PdfMethod : std::uint8_t {
  histogram,
  /// A bin round the observed value, which widens until it holds enough hits.
  adaptive,
  /// Gaussians round the simulated hits, each normalised within the window.
  kernel,
};

struct PdfOptions {
  PdfMethod method = PdfMethod::adaptive;
  /// A hit outside the windows, simulated or observed, counts as none. Without a window for it,
  /// charge plays no part.
  Window time_window{-100, 1000};
  std::optional<Window> charge_window;

  int time_bins = 100;
  int charge_bins = 10;

  /// The narrowest adaptive bin. Half of it is the narrowest bandwidth.
  double min_time_width = 0.2;
  double min_charge_width = 0.1;
  /// How many hits an adaptive bin should hold.
  int neighbors = 320;

  /// Multiplies the bandwidth of Silverman's rule.
  double bandwidth_scale = 1;
  /// Whether hits more than one standard deviation from the mean get up to four times that.
  bool widen_tails = false;
};

/// A view of the read-outs in `Channels` that are not sparse. Each array is read-outs by channels.
struct Readouts {
  View<const double> time;
  /// May be empty where charge plays no part.
  View<const double> charge;
  Index channel_count = 0;
};

/// Every read-out of every event. Throws ArgumentError for sparse channels.
Readouts readouts_of(const Channels& channels);

struct Likelihood {
  /// The negative logarithm of the likelihood.
  double nll = 0;
  /// For each channel: the share of the simulated read-outs that hit it, kept half a read-out from
  /// 0 and from 1.
  Buffer<double> probability;
  /// At the observed hit, and NaN without one. Where the simulation gives none, one over the
  /// windows' size.
  Buffer<double> density;
  /// Of the density: one over the root of the number of hits that it rests on.
  Buffer<double> relative_error;
};

/// `observed` is one read-out. A time outside the window, such as `unhit_time`, is no hit. Throws
/// ArgumentError.
Likelihood likelihood(Context& context, const Readouts& simulated, const Readouts& observed,
                      const PdfOptions& options = {});

/// Counts by channel, time bin and charge bin. Without a charge window there is one charge bin.
Buffer<std::uint32_t> histogram(Context& context, const Readouts& simulated,
                                const PdfOptions& options = {});

}  // namespace trilume::photon
