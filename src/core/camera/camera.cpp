#include "trilume/core/camera.h"

#include "core/require.h"

namespace trilume {

CameraMatrix Camera::intrinsics() const { return {{{fx, 0, cx}, {0, fy, cy}, {0, 0, 1}}}; }

void Camera::set_intrinsics(const CameraMatrix& k, std::string_view name) {
  require(k[0][1] == 0 && k[1][0] == 0 && k[2] == intrinsics()[2],
          "{}: K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]", name);
  fx = k[0][0];
  fy = k[1][1];
  cx = k[0][2];
  cy = k[1][2];
}

Vec3d Camera::eye() const { return transform_point(affine_inverse(world_to_camera), {}); }

Vec2<double> Camera::project(Vec3d point) const {
  const Vec3d at = transform_point(world_to_camera, point);
  if (!(at.z > 0)) return {NAN, NAN};
  return {fx * at.x / at.z + cx, fy * at.y / at.z + cy};
}

}  // namespace trilume
