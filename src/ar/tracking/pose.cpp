#include "ar/tracking/pose.h"

#include <algorithm>

#include "core/camera/distortion.h"
#include "core/require.h"
#include "vision/geometry/rotation.h"

namespace trilume::ar {
namespace {

/// Returns the inverse of K, which leads from ideal pixels to normalised coordinates.
Homography from_pixels(const Calibration& camera) {
  return inverse(Homography::stretch({camera.fx, camera.fy}, {camera.cx, camera.cy}));
}

}  // namespace

PlaneView PlaneView::of(const Homography& homography, std::span<const Point> inliers,
                        double sigma) {
  const double share = 1 / static_cast<double>(inliers.size());
  Point mean{};
  for (const Point point : inliers) mean = mean + point * share;
  Vec3d covariance{};
  for (const Point point : inliers) {
    const Point d = point - mean;
    covariance += Vec3d{d.x * d.x, d.x * d.y, d.y * d.y} * share;
  }
  // Three points at -1, 0 and 1 have a variance of two thirds.
  covariance = covariance * 1.5;
  const Point across = Point{covariance.x, covariance.y} * (1 / std::sqrt(covariance.x));
  const Point down{0, std::sqrt(std::max(covariance.z - across.y * across.y, 0.0))};
  PlaneView view{homography, {}, sigma};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      view.anchors[3 * row + column] = mean + across * (column - 1) + down * (row - 1);
  }
  return view;
}

std::array<vision::PoseFit, 2> fit_poses(const PlaneView& view, Point half_size,
                                         const Calibration& camera) {
  const Homography to_metres = Homography::stretch({half_size.x, -half_size.y}, {});
  const Homography to_image = from_pixels(camera) * view.homography;
  std::array<vision::Observation, 9> observations{};
  for (std::size_t i = 0; i < view.anchors.size(); ++i) {
    const Point point = to_metres(view.anchors[i]);
    observations[i] = {{point.x, point.y, 0}, to_image(view.anchors[i])};
  }
  auto fits = planar_poses(to_image * inverse(to_metres), to_metres(view.anchors[4]));
  for (vision::PoseFit& fit : fits) fit = refine_pose(observations, {camera.fx, camera.fy}, fit);
  if (fits[1].cost < fits[0].cost) std::swap(fits[0], fits[1]);
  return fits;
}

const vision::PoseFit& choose_pose(const std::array<vision::PoseFit, 2>& fits,
                                   const PlaneView& view,
                                   const std::optional<Mat3d>& last_rotation) {
  if (!last_rotation || fits[1].cost > 2 * fits[0].cost + 16 * view.sigma * view.sigma)
    return fits[0];
  const auto agreement = [&](const vision::PoseFit& fit) {
    return dot(fit.rotation.column(2), last_rotation->column(2));
  };
  return agreement(fits[1]) > agreement(fits[0]) ? fits[1] : fits[0];
}

double aspect_of(const Homography& homography, const Calibration& camera) {
  const Homography to_image = from_pixels(camera) * homography;
  return length(to_image.column(1)) / length(to_image.column(0));
}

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
