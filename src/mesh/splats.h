#pragma once

// Gaussian splats are points whose attributes have the names of Kerbl et al. 2023, "3D Gaussian
// Splatting for Real-Time Radiance Field Rendering": the logarithms `scale_*` of their axes, the
// quaternion `rot_*` with w first, and the spherical harmonics `f_dc_*` and `f_rest_*`.

#include "trilume/core/matrix.h"
#include "trilume/mesh/mesh.h"

namespace trilume {

/// Returns each splat's mean colour over all directions, or nothing if the mesh has no `f_dc_*`.
Buffer<Vec3f> splat_colors(Context& context, const Mesh& mesh);

/// Gives any splats among `count` positions from `first` on the shapes, orientations and colours
/// that go with moving their centres by an affine matrix. It warns of attributes that it cannot
/// make sense of, and does nothing if the matrix is singular.
void transform_splats(Context& context, const Matrix4& matrix, Mesh& mesh, Index first,
                      Index count);

}  // namespace trilume
