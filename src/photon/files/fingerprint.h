#pragma once

#include <string>

#include "trilume/photon/propagate.h"

namespace trilume::photon {

/// Returns a hash of all that decides a run's results, except its seed and shard. Names, colours
/// and the files that it came from play no part. Shard records store it, so what is hashed, and in
/// which order, must never change.
std::string fingerprint(Context& context, const Detector& detector,
                        const std::vector<Source>& sources, const Options& options);

}  // namespace trilume::photon
