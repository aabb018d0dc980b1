#pragma once

#include <optional>

#include "trilume/model/model.h"

namespace trilume::gltf_writing {

/// An affine matrix as `outer.matrix() * inner.matrix()`, where `inner` only rotates.
struct Decomposition {
  NodeTransform outer;
  /// Only a shear needs this.
  std::optional<NodeTransform> inner;
};

/// Whether a matrix translates, rotates and scales, to within float32, and is not singular.
bool is_decomposable(const Matrix4& matrix);

/// Takes any finite affine matrix.
Decomposition decompose(const Matrix4& matrix);

/// Returns a quaternion of unit length. One that is so to within float32 stays as it is, and one
/// that has no direction becomes the identity.
Vec4d unit_quaternion(Vec4d q);

inline Vec4f narrowed(Vec4d q) {
  const Vec3f axis = cast<float>(Vec3d{q.x, q.y, q.z});
  return {axis.x, axis.y, axis.z, static_cast<float>(q.w)};
}

}  // namespace trilume::gltf_writing
