#include "photon/readout/readout.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "photon/geometry/detector_state.h"

namespace trilume::photon {

Readout::Readout(Context& context, const Detector& detector, const Emission& emission,
                 const Options& options, Index first_event, Index events)
    : detector_(detector.state()),
      emission_(emission),
      options_(options),
      first_event_(first_event),
      events_(events),
      cells_(context, events * options.readouts * detector_.channels.records.size()) {
  fill_fields(context, cells_.view(), 0);
}

void Readout::add(Context& context, View<const Photon> hits) {
  const ChannelStore& channels = detector_.channels;
  const Index most_hits = std::max<Index>(1, (Index{1} << 30) / options_.readouts);
  for (Index first = 0; first < hits.size(); first += most_hits) {
    const View<const Photon> part = hits.subview(first, std::min(most_hits, hits.size() - first));
    for_each(context, part.size() * options_.readouts,
             AcceptHits{part, detector_.solids.view(), channels.records, channels.curves.view(),
                        emission_.device_event_ids(), options_.seed,
                        static_cast<float>(options_.acceptance), options_.readouts, first_event_,
                        cells_});
  }
}

Channels Readout::list(Context& context) const {
  Buffer<std::uint32_t> rows(context, options_.sparse ? cells_.size() : 0);
  for_each(context, rows.size(), MarkHitCells{cells_, rows});
  const Index count = rows.empty() ? cells_.size() : exclusive_sum(context, rows);
  auto list = make_rows<Channels>(context, count);
  for_each(context, cells_.size(),
           ListCells{cells_, rows, detector_.channels.records,
                     emission_.device_event_ids().subview(first_event_, events_), options_.readouts,
                     list.event, list.readout, list.channel, list.time, list.charge, list.count,
                     list.flags});
  list.event_count = events_;
  return list;
}

}  // namespace trilume::photon
