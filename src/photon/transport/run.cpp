#include "photon/transport/run.h"

#include <algorithm>
#include <bit>

#include "trilume/photon/options.h"

#include "core/context_state.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "photon/geometry/detector_state.h"
#include "photon/readout/readout.h"
#include "photon/transport/results_kernels.h"
#include "photon/transport/transport.h"

namespace trilume::photon {
namespace {

Buffer<std::uint32_t> order_of(Context& context, View<const Photon> log, Index photons) {
  Buffer<std::uint64_t> keys(context, log.size());
  Buffer<std::uint32_t> order(context, log.size());
  for_each(context, log.size(), KeyByPhoton{log, keys});
  fill_sequence(context, order);
  const auto photon_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(photons)));
  sort_pairs(context, keys, order, KeyByPhoton::step_bits + photon_bits);
  return order;
}

Photons list_photons(Context& context, const Detector& detector, const Emission& emission,
                     View<const Photon> entries, const Buffer<std::uint32_t>& order) {
  const detail::DetectorState& state = detector.state();
  auto list = make_rows<Photons>(context, entries.size());
  for_each(context, entries.size(),
           ListPhotons{entries,
                       order,
                       state.solids.view(),
                       state.solids.device_places.data(),
                       state.channels.records.data(),
                       emission.device_event_ids(),
                       detector.scene().origin(),
                       list.event,
                       list.photon,
                       list.channel,
                       list.time,
                       list.wavelength,
                       list.position,
                       list.direction,
                       list.polarization,
                       list.weight,
                       list.flags,
                       list.step,
                       list.solid,
                       list.placement,
                       list.triangle});
  return list;
}

/// The range of a shard's events: those that have photons in it, and the empty ones that start in
/// it.
std::pair<Index, Index> events_of(const Shard& shard, const std::vector<Index>& starts) {
  const auto [first, last] = range_of(shard, starts.back());
  const auto first_from = [&](Index photon) {
    return std::lower_bound(starts.begin(), starts.end() - 1, photon) - starts.begin();
  };
  const Index begin = first_from(first);
  return {starts[begin] > first ? begin - 1 : begin,
          shard.index + 1 == shard.count ? std::ssize(starts) - 1 : first_from(last)};
}

/// How many events' channels can be held at once.
Index events_at_once(const Context& context, const Detector& detector, const Options& options) {
  const auto room = static_cast<Index>(context.state().pool->limit() / (16 * sizeof(Cell)));
  const Index cells_each =
      std::max<Index>(1, std::ssize(detector.channel_ids())) * options.readouts;
  return std::max<Index>(1, std::min<Index>(room, 1 << 23) / cells_each);
}

void warn_of_lost_photons(const Context& context, const Transporter& transporter,
                          const Totals& totals) {
  const FateTotals& ends = totals.ends;
  if (ends.inconsistent > 0) {
    const bool is_rare = ends.inconsistent * 1'000'000 <= totals.summary().photons;
    context.warn(fmt::format("{} photons met inconsistent media{}: {}", ends.inconsistent,
                             is_rare ? ", few enough to come from rounding alone" : "",
                             transporter.describe_conflict()));
  }
  if (ends.aborted > 0)
    context.warn(
        fmt::format("{} photons have the flag NAN_ABORT, and count as escaped", ends.aborted));
}

}  // namespace

std::pair<Index, Index> range_of(const Shard& shard, Index photons) {
  const auto start = [&](Index index) {
    return static_cast<Index>(static_cast<__int128>(photons) * index / shard.count);
  };
  return {start(shard.index), start(shard.index + 1)};
}

std::string range_fault(const Shard& shard, const Option& /*option*/) {
  const std::string fault =
      trilume::range_fault(shard.count, {.name = "the number of shards",
                                         .range = {{1, range::largest}},
                                         .limits = {{-range::largest, INT32_MAX}}});
  const auto last = static_cast<double>(shard.count - 1);
  return !fault.empty() ? fault
                        : trilume::range_fault(shard.index, {.name = "the shard",
                                                             .range = {{0, range::largest}},
                                                             .limits = {{-range::largest, last}}});
}

void require_run(const Context& context, const Detector& detector, const Options& options) {
  require_detector_on_device(context, detector, "propagate");
  require_in_range(options, "propagate");
  require(options.readouts * std::ssize(detector.channel_ids()) <= INT32_MAX,
          "propagate: {} readouts of {} channels are more than {} rows for one event",
          options.readouts, detector.channel_ids().size(), INT32_MAX);
}

Totals run(Context& context, const Detector& detector, const Emission& emission,
           const Options& options, const ResultSinks& sinks) {
  const std::vector<Index>& starts = emission.event_starts();
  const std::pair<Index, Index> range = range_of(options.shard, emission.photons());
  Transporter transporter(context, detector, options);
  Totals totals;
  std::optional<Readout> readout;

  const auto emit = [&](Index first, View<Photon> photons) {
    emission.emit(context, first, photons);
  };
  const auto take = [&](Index first, const Batch& batch) {
    const auto in_order = [&](View<const Photon> log) {
      return list_photons(context, detector, emission, log,
                          order_of(context, log, batch.photons.size()));
    };
    if (readout) readout->add(context, batch.hits);
    totals += {reduce(context, batch.photons.size(), CountFates{batch.photons}),
               reduce(context, batch.hits.size(), SumHits{batch.hits})};
    if (sinks.hits) sinks.hits(in_order(batch.hits));
    if (sinks.tracks) sinks.tracks(in_order(batch.tracks));
    if (sinks.final_photons)
      sinks.final_photons(list_photons(context, detector, emission, batch.photons, {}));
    const Index done = first + batch.photons.size() - range.first;
    const Index all = range.second - range.first;
    if (batch.photons.size() < all)
      context.report_progress("propagating", static_cast<double>(done) / static_cast<double>(all));
  };

  const auto [first_event, last_event] = events_of(options.shard, starts);
  const Index window = sinks.channels ? events_at_once(context, detector, options) : INT32_MAX;
  for (Index event = first_event; event < last_event; event += window) {
    const Index count = std::min(window, last_event - event);
    if (sinks.channels) readout.emplace(context, detector, emission, options, event, count);
    transporter.run(std::max(starts[event], range.first),
                    std::min(starts[event + count], range.second), emit, take);
    if (readout) sinks.channels(readout->list(context));
  }
  warn_of_lost_photons(context, transporter, totals);
  return totals;
}

}  // namespace trilume::photon
