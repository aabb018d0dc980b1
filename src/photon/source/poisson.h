#pragma once

#include "core/math/random.h"

namespace trilume::photon {

/// The same on every machine, as `std::poisson_distribution` is not.
Index draw_poisson(Random& random, double mean);

}  // namespace trilume::photon
