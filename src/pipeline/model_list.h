#pragma once

#include "pipeline/manifest.h"

namespace trilume {

struct ModelList {
  std::vector<BatchItem> models;
  /// A folder's files in the model formats that are not read.
  std::vector<std::filesystem::path> unread;
};

/// Lists the mesh files under a folder, sorted, or those of a list, in order. Outputs keep the
/// inputs' paths below that folder. Those of a list keep them below the deepest of the manifest's
/// roots that holds the input, so that editing the list renames nothing, or else below the deepest
/// folder that holds the whole list. Throws FileError when two outputs would collide, or one would
/// replace an input.
ModelList list_models(const Batch& batch, const BatchWork& work, const Manifest& manifest,
                      OutputGuard& guard);

}  // namespace trilume
