#pragma once

#include "trilume/photon/fields.h"

namespace trilume::photon {

/// Makes `Photons` or `Channels` whose arrays have `count` rows, which are not initialised.
template <class Rows>
Rows make_rows(Context& context, Index count) {
  Rows rows;
  for_each_field<Rows>([&](const char*, auto field) { rows.*field = {context, count}; });
  return rows;
}

}  // namespace trilume::photon
