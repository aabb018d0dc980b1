#include "trilume/photon/propagate.h"

#include "trilume/photon/fields.h"

#include "photon/transport/run.h"

namespace trilume::photon {
namespace {

template <class Rows>
class Collector {
 public:
  std::function<void(Rows)> sink(bool is_wanted) {
    if (!is_wanted) return {};
    return [this](Rows piece) { pieces_.push_back(std::move(piece)); };
  }

  const std::vector<Rows>& pieces() const { return pieces_; }

  /// Joins the pieces one field at a time, so that little is held twice.
  Rows join(Context& context) {
    if (pieces_.size() == 1) return std::move(pieces_[0]);
    Index count = 0;
    for (const Rows& piece : pieces_) count += piece.size();
    Rows all;
    for_each_field<Rows>([&](const char*, auto field) {
      all.*field = {context, count};
      Index first = 0;
      for (Rows& piece : pieces_) {
        const auto part = std::move(piece.*field);
        copy(context, part, (all.*field).view().subview(first, part.size()));
        first += part.size();
      }
    });
    return all;
  }

 private:
  std::vector<Rows> pieces_;
};

}  // namespace

Result propagate(Context& context, const Detector& detector, const std::vector<Source>& sources,
                 const Options& options) {
  require_run(context, detector, options);
  const Emission emission(context, detector, sources, options);
  Collector<Photons> hits;
  Collector<Channels> channels;
  Collector<Photons> ends;
  Collector<Photons> tracks;
  const Totals totals =
      run(context, detector, emission, options,
          {hits.sink(options.hits), channels.sink(options.channels),
           ends.sink(options.final_photons), tracks.sink(options.track_count > 0)});
  Index events = 0;
  for (const Channels& piece : channels.pieces()) events += piece.event_count;
  Result result{totals.summary(), hits.join(context), channels.join(context), ends.join(context),
                tracks.join(context)};
  result.channels.event_count = events;
  result.channels.readout_count = options.readouts;
  result.channels.channel_count = std::ssize(detector.channel_ids());
  result.channels.sparse = options.sparse;
  return result;
}

}  // namespace trilume::photon
