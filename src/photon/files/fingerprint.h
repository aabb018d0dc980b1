#pragma once

#include <string>

#include "trilume/photon/propagate.h"

namespace trilume::photon {

/// A hash of all that decides a run's results, but for its seed and shard. Names, colours and the
/// files that it came from play no part.
std::string fingerprint(Context& context, const Detector& detector,
                        const std::vector<Source>& sources, const Options& options);

}  // namespace trilume::photon
