#pragma once

#include "trilume/render/camera.h"

#include "spatial/ray/ray.h"

namespace trilume {

/// A camera in the form that kernels take.
struct Lens {
  /// Relative to the scene's origin.
  Vec3f eye;
  /// How the direction changes from one pixel to the next.
  Vec3f per_column;
  Vec3f per_row;
  Vec3f forward;
  Vec2f center;

  /// Its t is the depth along the camera's axis.
  TRILUME_INLINE Ray ray_through(float x, float y) const {
    return {eye, forward + per_column * (x - center.x) + per_row * (y - center.y)};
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
