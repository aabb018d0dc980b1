#pragma once

#include <functional>

#include "trilume/photon/files.h"

namespace trilume::photon {

/// They see results on their way, whether or not those go to a file.
struct Watchers {
  std::function<void(const Channels&)> channels;
  std::function<void(const Photons&)> tracks;
};

FileResult propagate_to_files(Context& context, const Detector& detector,
                              const std::vector<Source>& sources, const Options& options,
                              const OutputFiles& files, const Watchers& watchers);

}  // namespace trilume::photon
