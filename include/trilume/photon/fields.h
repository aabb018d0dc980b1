#pragma once

// The arrays of the results, by name, for code that treats them all alike.

#include <type_traits>

#include "trilume/photon/propagate.h"

namespace trilume::photon {

/// Calls `visit(name, pointer to member)` for each array of `Photons` or `Channels`.
template <class Rows, class Visit>
void for_each_field(const Visit& visit) {
  visit("event", &Rows::event);
  if constexpr (std::is_same_v<Rows, Channels>) {
    visit("readout", &Rows::readout);
    visit("channel", &Rows::channel);
    visit("time", &Rows::time);
    visit("charge", &Rows::charge);
    visit("count", &Rows::count);
    visit("flags", &Rows::flags);
  } else {
    visit("photon", &Rows::photon);
    visit("channel", &Rows::channel);
    visit("time", &Rows::time);
    visit("wavelength", &Rows::wavelength);
    visit("position", &Rows::position);
    visit("direction", &Rows::direction);
    visit("weight", &Rows::weight);
    visit("flags", &Rows::flags);
    visit("polarization", &Rows::polarization);
    visit("step", &Rows::step);
    visit("solid", &Rows::solid);
    visit("placement", &Rows::placement);
    visit("triangle", &Rows::triangle);
  }
}

}  // namespace trilume::photon
