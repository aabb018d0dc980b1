#include "trilume/photon/likelihood.h"

#include <numeric>

#include "trilume/photon/options.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "photon/analysis/likelihood_kernels.h"

namespace trilume::photon {
namespace {

SimulatedHits hits_of(const Context& context, std::string_view function, const Readouts& simulated,
                      const Readouts& observed, const PdfOptions& options) {
  const Index channels = simulated.channel_count;
  require(channels > 0 && !simulated.time.empty() && simulated.time.size() % channels == 0,
          "{}: the {} simulated times are not one or more read-outs of {} channels", function,
          simulated.time.size(), channels);
  const RowCheck rows{context, function, "the simulated time", simulated.time.size()};
  rows.require_all(simulated.time, "the simulated time");
  if (options.charge_window) rows.require_all(simulated.charge, "the simulated charge");
  require(options.time_window.low > unhit_time || options.time_window.high <= unhit_time,
          "{}: time_window cannot hold {}, the time of a channel that was not hit", function,
          unhit_time);
  require_in_range(options, function);
  return {{{simulated.time, observed.time, options.time_window, options.time_bins,
            options.min_time_width},
           {simulated.charge, observed.charge, options.charge_window.value_or(Window{0, 1}),
            options.charge_bins, options.min_charge_width}},
          options.charge_window ? 2 : 1,
          simulated.time.size() / channels,
          channels};
}

void warn_of_hits_outside(Context& context, const PdfAxis (&axes)[2], const Readouts& observed,
                          const PdfOptions& options) {
  const std::vector<double> times = to_host(context, observed.time);
  const std::vector<double> charges = to_host(context, observed.charge);
  Index hits = 0;
  Index outside = 0;
  for (std::size_t k = 0; k < times.size(); ++k) {
    if (!(times[k] < unhit_time)) continue;
    ++hits;
    if (!axes[0].holds(times[k]) || (options.charge_window && !axes[1].holds(charges[k])))
      ++outside;
  }
  // Windows are meant to cut off a few hits, so only a majority gets a warning.
  if (2 * outside <= hits) return;
  context.warn(fmt::format(
      "{} of the {} observed hits lie outside the time_window, {} to {}{}, and count as none",
      outside, hits, options.time_window.low, options.time_window.high,
      options.charge_window ? ", or the charge_window" : ""));
}

}  // namespace

std::string range_fault(const Window& window, const Option& option) {
  const auto [low, high] = window;
  if (low < high && std::isfinite(high - low)) return {};
  return fmt::format("{} must be finite and rise, not {} to {}", option.name, low, high);
}

Readouts readouts_of(const Channels& channels) {
  require(!channels.sparse, "likelihood: the channels are sparse, but every channel is needed");
  return {channels.time, channels.charge, channels.channel_count};
}

Likelihood likelihood(Context& context, const Readouts& simulated, const Readouts& observed,
                      const PdfOptions& options) {
  const SimulatedHits hits = hits_of(context, "likelihood", simulated, observed, options);
  const Index channels = hits.channels;
  const RowCheck rows{context, "likelihood", "one simulated read-out", channels};
  rows.require_all(observed.time, "the observed time");
  if (options.charge_window) rows.require_all(observed.charge, "the observed charge");

  warn_of_hits_outside(context, hits.axes, observed, options);
  const Index neighbors = std::min<Index>(options.neighbors, hits.readouts);
  Buffer<double> heaps(context, options.method == PdfMethod::adaptive ? neighbors * channels : 0);
  Buffer<double> terms(context, channels);
  Likelihood result{0, {context, channels}, {context, channels}, {context, channels}};
  for_each(context, channels,
           EvaluateChannels{hits, options.method, neighbors, options.bandwidth_scale,
                            options.widen_tails, heaps, result.probability, result.density,
                            result.relative_error, terms});
  const std::vector<double> on_host = to_host(context, terms);
  result.nll = std::accumulate(on_host.begin(), on_host.end(), 0.0);
  return result;
}

Buffer<std::uint32_t> histogram(Context& context, const Readouts& simulated,
                                const PdfOptions& options) {
  const SimulatedHits hits = hits_of(context, "histogram", simulated, {}, options);
  require(hits.bins() <= (Index{1} << 40) / hits.channels,
          "histogram: {} channels of {} bins are too many", hits.channels, hits.bins());
  Buffer<std::uint32_t> counts(context, hits.channels * hits.bins());
  fill_fields(context, counts.view(), 0);
  for_each(context, hits.channels, FillHistograms{hits, counts});
  return counts;
}

}  // namespace trilume::photon
