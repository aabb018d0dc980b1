#include "trilume/ar/sighting.h"

#include "core/camera/distortion.h"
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
  const Calibration& camera = sighting.calibration;
  const Camera pinhole = camera.pinhole(sighting.pose.matrix());
  return Distortion<double>::of(pinhole, camera.distortion).distort(pinhole.project(point));
}

}  // namespace trilume::ar
