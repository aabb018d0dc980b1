#pragma once

#include "trilume/mesh/mesh.h"

namespace trilume {

/// The same surface, with every edge halved until none is longer than `longest`. New positions
/// follow the old ones, and take their attributes from one end of their edge. It works on the host.
Mesh split_long_edges(Context& context, const Mesh& mesh, double longest);

}  // namespace trilume
