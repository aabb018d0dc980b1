#include "vision/geometry/homography.h"

#include <algorithm>

namespace trilume::vision {
namespace {

/// Returns the matrix that takes the axes to the first three points, and (1, 1, 1) to the fourth.
Mat3d projective_basis(const Quad& points) {
  const auto lifted = [&](int k) { return Vec3d{points[k].x, points[k].y, 1}; };
  const Vec3d scales = inverse(Mat3d::from_columns(lifted(0), lifted(1), lifted(2))) * lifted(3);
  return Mat3d::from_columns(lifted(0) * scales.x, lifted(1) * scales.y, lifted(2) * scales.z);
}

}  // namespace

Homography Homography::between(const Quad& from, const Quad& to) {
  const Mat3d product = projective_basis(to) * inverse(projective_basis(from));
  return Homography(product / product.z.z);
}

bool is_plausible(const Homography& homography) {
  const Vec3d depths = homography.z;
  return is_finite(homography.x) && is_finite(homography.y) && determinant(homography) > 0 &&
         std::fabs(depths.x) + std::fabs(depths.y) < 0.95 * depths.z;
}

double corner_distance(const Homography& a, const Homography& b) {
  double farthest = 0;
  for (const Point corner : unit_corners)
    farthest = std::max(farthest, length(a(corner) - b(corner)));
  return farthest;
}

}  // namespace trilume::vision
