#pragma once

// Changes to a whole model, which keep its instances, skins and animations.

#include "trilume/model/model.h"

namespace trilume {

/// Moves a model by an affine matrix that is not singular. Each scene gets a new root node that has
/// the matrix, so no mesh changes.
void transform(const Matrix4& matrix, Model& model);

/// Simplifies the meshes until the model's scene has at most this many triangles, with every
/// instance counted. It shares them out so that the error is about the same everywhere.
void simplify(Context& context, Model& model, Index most_triangles);

}  // namespace trilume
