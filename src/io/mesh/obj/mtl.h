#pragma once

#include <filesystem>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// A name from an OBJ file that must be looked up, and the line that gives it.
struct NameAtLine {
  std::string name;
  Index line;
};

/// Finds the libraries that the `mtllib` statements of `obj_path` name (each the statement's whole
/// text), records them in `mesh.material_libraries`, and completes `mesh.materials`, which hold
/// only names so far. Whatever is missing or malformed is a warning, never an error.
void read_materials(Context& context, const std::filesystem::path& obj_path,
                    const std::vector<NameAtLine>& libraries, Mesh& mesh);

}  // namespace trilume
