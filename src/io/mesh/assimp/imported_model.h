#pragma once

#include <filesystem>

#include "io/mesh/asset_finder.h"
#include "io/mesh/assimp/imported_scene.h"

namespace trilume {

/// Makes a valid model on the context's device, and gives the scene's warnings. Nothing in the
/// scene is trusted. Throws ParseError.
Model make_imported_model(Context& context, const std::filesystem::path& file, ImportedScene scene,
                          AssetFinder& assets);

}  // namespace trilume
