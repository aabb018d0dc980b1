#pragma once

// `--normalize`, which gives every model of a data set the same place and size.

#include "trilume/core/matrix.h"
#include "trilume/mesh/mesh.h"

#include "support/command.h"

namespace trilume::cli {

Flag normalize_option(bool& wanted);

/// Moves the mesh by its `normalizing_matrix`, and returns that, which outputs record as
/// "normalization".
Matrix4 normalize(Context& context, Mesh& mesh);

}  // namespace trilume::cli
