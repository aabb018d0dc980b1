#pragma once

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Merges positions of equal value (-0 equals 0) into the first of them, whose colour and
/// attributes are kept. A survey's exact positions must be equal too, to 12 significant digits. The
/// positions that remain keep their order, and so do all triangles. Returns how many positions were
/// removed. On an error the mesh is left as it was.
Index weld(Context& context, Mesh& mesh);

}  // namespace trilume
