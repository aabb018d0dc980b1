#pragma once

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Collapses edges, least error first, until a mesh has at most this many triangles. The positions
/// that remain are some of its own, with their colours, normals, texture coordinates and
/// attributes. The work is done on the host.
void simplify(Context& context, Mesh& mesh, Index most_triangles);

}  // namespace trilume
