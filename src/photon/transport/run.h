#pragma once

// A whole run, whose results come out in order, some at a time.

#include <functional>

#include "photon/source/emission.h"
#include "photon/transport/totals.h"

namespace trilume::photon {

/// The functions that receive a run's results. A result is made only if it has a sink.
struct ResultSinks {
  std::function<void(Photons)> hits;
  std::function<void(Channels)> channels;
  std::function<void(Photons)> final_photons;
  std::function<void(Photons)> tracks;
};

/// The first photon of a shard, and the one after its last.
std::pair<Index, Index> range_of(const Shard& shard, Index photons);

/// Throws ArgumentError for a bad option, or a detector on another device.
void require_run(const Context& context, const Detector& detector, const Options& options);

Totals run(Context& context, const Detector& detector, const Emission& emission,
           const Options& options, const ResultSinks& sinks);

}  // namespace trilume::photon
