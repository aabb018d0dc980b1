#include "vision/geometry/rotation.h"

#include <Eigen/Geometry>

namespace trilume::vision {

Mat3d rotation_matrix(Vec3d vector) {
  const Vec3d axis = normalized(vector);
  const Eigen::Matrix3d m =
      Eigen::AngleAxisd(length(vector), Eigen::Vector3d(axis.x, axis.y, axis.z)).toRotationMatrix();
  return {{m(0, 0), m(0, 1), m(0, 2)}, {m(1, 0), m(1, 1), m(1, 2)}, {m(2, 0), m(2, 1), m(2, 2)}};
}

Vec3d rotation_vector(const Mat3d& matrix) {
  const auto& [x, y, z] = matrix;
  // Eigen goes through the quaternion, which stays exact at half a turn. That case is common: it is
  // the pose of a plane that faces the camera.
  const Eigen::AngleAxisd rotation(
      Eigen::Matrix3d{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}});
  return Vec3d{rotation.axis().x(), rotation.axis().y(), rotation.axis().z()} * rotation.angle();
}

}  // namespace trilume::vision
