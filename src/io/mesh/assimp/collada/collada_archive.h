#pragma once

// ZAE and KMZ files are ZIP archives of a COLLADA document and its pictures.

#include <string>

#include "io/file/zip_reader.h"
#include "io/mesh/assimp/imported_scene.h"

namespace trilume {

/// Returns the document that the manifest names, or else the only one. Throws ParseError.
std::string find_collada_member(const Context& context, const std::filesystem::path& file,
                                ZipReader& archive);

/// Gives the scene's textures the pictures that the archive has for them.
void embed_archived_pictures(ZipReader& archive, const std::string& document, ImportedScene& scene);

}  // namespace trilume
