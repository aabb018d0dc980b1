#pragma once

#include <vector>

#include "trilume/photon/propagate.h"

#include "photon/optics/curve_store.h"
#include "photon/source/emitter.h"

namespace trilume::photon {

/// All the photons of a run in one order, by event and then by source, so that any range of them
/// can be made on its own. The detector and the sources' arrays must outlive it.
class Emission {
 public:
  /// Throws ArgumentError.
  Emission(Context& context, const Detector& detector, const std::vector<Source>& sources,
           const Options& options);

  Index photons() const { return event_starts_.back(); }
  /// The ids of the events, in rising order. An event may have no photons.
  View<const std::int32_t> device_event_ids() const { return device_event_ids_; }
  /// The index of each event's first photon, followed by the number of all photons.
  const std::vector<Index>& event_starts() const { return event_starts_; }

  /// Fills the array with the run's photons from index `first` on.
  void emit(Context& context, Index first, View<Photon> photons) const;

 private:
  class Planner;

  const Detector& detector_;
  std::uint64_t seed_;
  std::vector<Index> event_starts_;
  Buffer<std::int32_t> device_event_ids_;
  Buffer<Segment> segments_;
  Buffer<Emitter> emitters_;
  CurveBuffers curves_;
  // These own the arrays that the emitters point to.
  std::vector<Buffer<Vec3d>> positions_;
  std::vector<Buffer<std::uint32_t>> orders_;
  std::vector<Buffer<StepYield>> yields_;
};

}  // namespace trilume::photon
