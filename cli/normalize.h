#pragma once

// `--normalize`, which gives every model of a data set the same place and size.

#include "trilume/core/matrix.h"
#include "trilume/mesh/mesh.h"

#include "command.h"

namespace trilume::cli {

Option normalize_option(bool& wanted);

/// Centres the box round the mesh's triangles at zero, and scales its longest side to 1. Returns
/// the matrix from the file's coordinates to the new ones, which outputs record as
/// "normalization". Throws ArgumentError when the box is empty or a point.
Matrix4 normalize(Context& context, Mesh& mesh);

}  // namespace trilume::cli
