#pragma once

#include <functional>

#include "trilume/photon/files.h"

namespace trilume::photon {

/// Functions that see results as they are made, whether or not those go to a file.
struct Observers {
  std::function<void(const Channels&)> channels;
  std::function<void(const Photons&)> tracks;
};

FileResult propagate_to_files(Context& context, const Detector& detector,
                              const std::vector<Source>& sources, const Options& options,
                              const OutputFiles& files, const Observers& observers);

}  // namespace trilume::photon
