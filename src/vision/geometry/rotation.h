#pragma once

// A rotation vector is the axis of a rotation times its angle in radians, as OpenCV's rvec is.

#include "core/math/mat3.h"

namespace trilume::vision {

Mat3d rotation_matrix(Vec3d vector);

/// The result's angle is from 0 to pi.
Vec3d rotation_vector(const Mat3d& matrix);

}  // namespace trilume::vision
