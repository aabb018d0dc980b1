#pragma once

#include "trilume/core/box.h"
#include "trilume/core/matrix.h"
#include "trilume/mesh/mesh.h"

namespace trilume {

// In these functions, `output` is either `input` itself or does not overlap it. The arithmetic has
// the arrays' precision, and is the same on both devices. They allocate nothing and wait for
// nothing.

/// Multiplies (x, y, z, 1) by the matrix and, unless the matrix is affine, divides by w.
void transform_points(Context& context, const Matrix4& matrix, View<const Vec3f> input,
                      View<Vec3f> output);
void transform_points(Context& context, const Matrix4& matrix, View<const Vec3d> input,
                      View<Vec3d> output);

/// Multiplies (x, y, z, w) by the matrix.
void transform_points(Context& context, const Matrix4& matrix, View<const Vec4f> input,
                      View<Vec4f> output);
void transform_points(Context& context, const Matrix4& matrix, View<const Vec4d> input,
                      View<Vec4d> output);

/// Multiplies by the inverse transpose of an affine matrix, and makes the results unit length.
/// Zero and NaN normals stay as they are.
void transform_normals(Context& context, const Matrix4& matrix, View<const Vec3f> input,
                       View<Vec3f> output);

/// Moves a mesh by an affine matrix, in the file's coordinates and in float64. Normals follow, a
/// matrix that mirrors reverses the triangles so that outward stays outward, and `origin` changes
/// as the new place requires. Exact positions are kept if the mesh is a survey before or after. On
/// an error the mesh is left as it was.
void transform(Context& context, const Matrix4& matrix, Mesh& mesh);

/// The matrix that centres the box round a mesh's triangles at zero, and scales its longest side to
/// 1. Throws ArgumentError when that box is empty or a point.
Matrix4 normalizing_matrix(Context& context, const Mesh& mesh);
/// Does the same for any box.
Matrix4 normalizing_matrix(const Box3d& box);

}  // namespace trilume
