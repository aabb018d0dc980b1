#pragma once

#include "core/math/random.h"

namespace trilume::photon {

/// Samples a Poisson distribution. Unlike `std::poisson_distribution`, it gives the same value on
/// every machine.
Index sample_poisson(Random& random, double mean);

}  // namespace trilume::photon
