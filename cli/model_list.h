#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace trilume::cli {

struct Model {
  std::filesystem::path input;
  /// Within the output folder.
  std::filesystem::path output;
};

/// A seed of the model's own, from 0 to 2^31 - 1, so that the models of a data set differ in their
/// random choices. It depends on `seed` and on the output's name, and not on any other model.
std::uint64_t seed_for(const Model& model, std::uint64_t seed);

using ExtensionFor = std::function<std::string(const std::filesystem::path& input)>;

bool is_manifest_name(const std::filesystem::path& path);

/// The mesh files under a folder, sorted; or the lines of a list, in order. Outputs keep the
/// inputs' paths below that folder, or below the deepest one that holds all of a list. Throws
/// FileError when two outputs would collide, or one would replace an input.
std::vector<Model> list_models(const std::filesystem::path& source,
                               const std::filesystem::path& out_dir,
                               const ExtensionFor& extension_for);

}  // namespace trilume::cli
