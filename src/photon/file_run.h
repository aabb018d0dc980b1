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

/// Throws FileError if the output is one of the others.
void require_not_among(const std::filesystem::path& output,
                       const std::vector<std::filesystem::path>& inputs);

}  // namespace trilume::photon
