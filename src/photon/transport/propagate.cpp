#include "trilume/photon/propagate.h"

#include "trilume/photon/fields.h"

#include "photon/transport/run.h"

namespace trilume::photon {
namespace {

template <class Rows>
std::function<void(Rows)> sink_into(std::vector<Rows>& pieces, bool is_wanted) {
  if (!is_wanted) return {};
  return [&pieces](Rows piece) { pieces.push_back(std::move(piece)); };
}

/// Joins the pieces one field at a time, so that little is held twice.
template <class Rows>
Rows join(Context& context, std::vector<Rows>& pieces) {
  if (pieces.size() == 1) return std::move(pieces[0]);
  Index count = 0;
  for (const Rows& piece : pieces) count += piece.size();
  Rows all;
  for_each_field<Rows>([&](const char*, auto field) {
    all.*field = {context, count};
    Index first = 0;
    for (Rows& piece : pieces) {
      const auto part = std::move(piece.*field);
      copy(context, part, (all.*field).view().subview(first, part.size()));
      first += part.size();
    }
  });
  return all;
}

}  // namespace

Result propagate(Context& context, const Detector& detector, const std::vector<Source>& sources,
                 const Options& options) {
  require_run(context, detector, options);
  const Emission emission(context, detector, sources, options);
  std::vector<Photons> hits;
  std::vector<Channels> channels;
  std::vector<Photons> ends;
  std::vector<Photons> tracks;
  const Totals totals =
      run(context, detector, emission, options,
          {sink_into(hits, options.hits), sink_into(channels, options.channels),
           sink_into(ends, options.final_photons), sink_into(tracks, options.track_count > 0)});
  Index events = 0;
  for (const Channels& piece : channels) events += piece.event_count;
  Result result{totals.summary(), join(context, hits), join(context, channels), join(context, ends),
                join(context, tracks)};
  result.channels.event_count = events;
  result.channels.readout_count = options.readouts;
  result.channels.channel_count = std::ssize(detector.channel_ids());
  result.channels.sparse = options.sparse;
  return result;
}

}  // namespace trilume::photon
