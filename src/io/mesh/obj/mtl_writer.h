#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Returns the names as OBJ and MTL files can hold them. Line breaks, and whatever else would end a
/// name or start a statement, become '_', with a warning; names that differed still do.
std::vector<std::string> writable_names(const Context& context,
                                        const std::vector<std::string>& names);

/// Returns the relative path by which a file in `folder` refers to `path`.
std::string writable_path(const Context& context, const std::filesystem::path& path,
                          const std::filesystem::path& folder);

/// Whether the material has anything to say in a library.
bool has_definition(const Material& material);

/// Returns the text of an MTL library in `folder`. `names` are the materials' writable names.
std::string format_library(const Context& context, const std::vector<Material>& materials,
                           const std::vector<std::string>& names,
                           const std::filesystem::path& folder);

}  // namespace trilume
