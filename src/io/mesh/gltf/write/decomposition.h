#pragma once

#include <optional>

#include "trilume/model/model.h"

#include "core/math/quaternion.h"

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

inline Vec4f narrowed(Vec4d q) {
  const Vec3f axis = cast<float>(Vec3d{q.x, q.y, q.z});
  return {axis.x, axis.y, axis.z, static_cast<float>(q.w)};
}

}  // namespace trilume::gltf_writing
