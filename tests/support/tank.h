#pragma once

// The "tank" workload: 10,000 sensors in a sphere of water 16 m across.

#include "trilume/photon/propagate.h"

namespace trilume {

photon::Geometry make_tank(Context& context);
/// Makes a flash of 400 nm photons at the tank's centre.
photon::Isotropic tank_flash(Index photons);

constexpr int tank_max_steps = 100;

/// Chroma's results: the fraction of the photons with each outcome, to within 0.0002, and the mean
/// detection time.
namespace tank_reference {
constexpr double detected = 0.1410;
constexpr double at_sensors = 0.4228;
constexpr double at_wall = 0.2630;
constexpr double in_water = 0.1731;
constexpr double mean_time = 41.46;
}  // namespace tank_reference

}  // namespace trilume
