#pragma once

#include "trilume/core/camera.h"

#include "core/math/bits.h"

namespace trilume {

/// A pinhole camera in the form that kernels take, which leads from a pixel to its ray.
struct Lens {
  /// The origin of every ray, relative to the scene's origin.
  Vec3f eye;
  /// The change in a ray's direction from one column to the next, and from one row to the next.
  Vec3f per_column;
  Vec3f per_row;
  Vec3f forward;
  /// The principal point (cx, cy).
  Vec2f center;

  /// The direction is scaled so that a ray's t is the depth along the camera's axis.
  TRILUME_INLINE Vec3f direction_through(float x, float y) const {
    return forward + per_column * (x - center.x) + per_row * (y - center.y);
  }
};

inline Lens make_lens(const Camera& camera, Vec3d scene_origin) {
  const Matrix4 to_world = affine_inverse(camera.world_to_camera);
  return {.eye = cast<float>(camera.eye() - scene_origin),
          .per_column = cast<float>(transform_vector(to_world, {1 / camera.fx, 0, 0})),
          .per_row = cast<float>(transform_vector(to_world, {0, 1 / camera.fy, 0})),
          .forward = cast<float>(transform_vector(to_world, {0, 0, 1})),
          .center = {static_cast<float>(camera.cx), static_cast<float>(camera.cy)}};
}

}  // namespace trilume
