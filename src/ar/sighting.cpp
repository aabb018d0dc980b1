#include "trilume/ar/sighting.h"

#include "ar/distortion_of.h"
#include "core/require.h"
#include "vision/geometry/pose.h"

namespace trilume::ar {
Pose Pose::from_matrix(const Matrix4& target_to_camera) {
  require(is_rigid(target_to_camera), "Pose: the matrix must be a rotation and a translation");
  return {vision::rotation_vector(linear_part(target_to_camera)),
          translation_part(target_to_camera)};
}

Matrix4 Pose::matrix() const { return affine_matrix(vision::rotation_matrix(rvec), tvec); }

Vec2<double> project(const Sighting& sighting, Vec3d point) {
  const Distortion<double> lens = distortion_of(sighting.calibration);
  const Matrix4 pose = sighting.pose.matrix();
  if (!lens.is_fisheye) return lens.distort(sighting.calibration.pinhole(pose).project(point));
  const Vec3d ray = transform_point(pose, point);
  const bool is_seen = ray.z > 0 || Fisheye<double>::angle_of(ray) <= lens.fisheye.max_angle;
  return is_seen ? lens.fisheye_pixel(ray) : Vec2<double>{NAN, NAN};
}

}  // namespace trilume::ar
