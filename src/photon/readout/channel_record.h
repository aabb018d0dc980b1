#pragma once

#include "photon/optics/curve.h"

namespace trilume::photon {

/// A channel's id and response. The curves are inverse cumulative distributions.
struct ChannelRecord {
  Curve time_offset;
  /// The charge is in multiples of `charge_unit`, a power of two, so that sums of whole units are
  /// exact in any order.
  Curve charge;
  double charge_unit;
  std::int64_t id;
};

}  // namespace trilume::photon
