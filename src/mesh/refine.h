#pragma once

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Refines a mesh by longest-edge bisection, until no edge is longer than `longest`. The surface
/// stays the same. New positions follow the old ones, and take their attributes from one end of
/// their edge. It works on the host.
Mesh split_long_edges(Context& context, const Mesh& mesh, double longest);

}  // namespace trilume
