#pragma once

#include "trilume/photon/fields.h"

#include "photon/readout/readout_kernels.h"
#include "photon/source/emission.h"

namespace trilume::photon {

/// Makes `Photons` or `Channels` whose arrays have `count` rows, which are not initialised.
template <class Rows>
Rows make_rows(Context& context, Index count) {
  Rows rows;
  for_each_field<Rows>([&](const char*, auto field) { rows.*field = {context, count}; });
  return rows;
}

/// Gathers the hits of some consecutive events into their channels.
class Readout {
 public:
  Readout(Context& context, const Detector& detector, const Emission& emission,
          const Options& options, Index first_event, Index events);

  void add(Context& context, View<const Photon> hits);
  Channels list(Context& context) const;

 private:
  const detail::DetectorState& detector_;
  const Emission& emission_;
  const Options& options_;
  Index first_event_;
  Index events_;
  Buffer<Cell> cells_;
};

}  // namespace trilume::photon
