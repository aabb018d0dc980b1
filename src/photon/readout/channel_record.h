#pragma once

#include "photon/optics/curve.h"

namespace trilume::photon {

struct ChannelRecord {
  Curve time_offset;
  /// In units that are a power of two, and whose whole numbers add up exactly in any order.
  Curve charge;
  double charge_unit;
  std::int64_t id;
};

}  // namespace trilume::photon
