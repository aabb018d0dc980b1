#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "trilume/io/output_guard.h"
#include "trilume/pipeline/job.h"

namespace trilume {

/// One model of a batch.
struct BatchItem {
  std::filesystem::path input;
  /// The output's path within the output folder.
  std::filesystem::path output;
};

/// Gives the model a seed of its own, from 0 to 2^31 - 1, so that the models of a data set differ
/// in their random choices. It depends on `seed` and on the output's name, and not on any other
/// model.
std::uint64_t seed_for(const BatchItem& model, std::uint64_t seed);

using ExtensionFor = std::function<std::string(const std::filesystem::path& input)>;

bool is_manifest_name(const std::filesystem::path& path);

struct ListOptions {
  ExtensionFor extension_for;
  /// Whether a folder's CSV and XYZ files count as models.
  bool takes_point_lists = true;
  /// The absolute folders below which earlier runs named their outputs.
  std::set<std::filesystem::path> earlier_roots;
};

/// Lists the mesh files under a folder, sorted, or those of a list, in order. Outputs keep the
/// inputs' paths below that folder. Those of a list keep them below the deepest earlier root that
/// holds the input, so that editing the list renames nothing, or else below the deepest folder that
/// holds the whole list. Throws FileError when two outputs would collide, or one would replace an
/// input.
std::vector<BatchItem> list_models(const Batch& batch, const ListOptions& options,
                                   OutputGuard& guard);

}  // namespace trilume
