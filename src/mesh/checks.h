#pragma once

// The parts of `validate`, for functions that read only some of a mesh's arrays. Messages start
// with `function`.

#include <string_view>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Checks `positions`, `origin` and `triangles`.
void require_geometry(Context& context, const Mesh& mesh, std::string_view function);

/// Checks those, and then `colors`, `uvs`, `normals` and their indices.
void require_attributes(Context& context, const Mesh& mesh, std::string_view function);

}  // namespace trilume
