#pragma once

// The files that a mesh is made from, besides its own.

#include <filesystem>
#include <set>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Its MTL files and diffuse textures.
std::set<std::filesystem::path> material_files(const Mesh& mesh);

/// Those and, where the mesh was read from a .gltf file, that file's buffers.
std::set<std::filesystem::path> companions_of(const std::filesystem::path& path, const Mesh& mesh);

}  // namespace trilume
