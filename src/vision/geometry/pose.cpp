#include "vision/geometry/pose.h"

#include <algorithm>

#include <Eigen/Geometry>

#include "vision/geometry/least_squares.h"

namespace trilume::vision {
namespace {

double reprojection_cost(std::span<const Observation> observations, Point focal,
                         const PoseFit& fit) {
  double cost = 0;
  for (const Observation& seen : observations) {
    const Vec3d at = fit.rotation * seen.point + fit.translation;
    const Point error = seen.image - Point{at.x, at.y} * (1 / at.z);
    for (const double residual : {focal.x * error.x, focal.y * error.y})
      cost += at.z > 0 ? residual * residual : INFINITY;
  }
  return cost;
}

/// Returns the Gauss-Newton step (w, t), which moves each point from R p + T to exp(w) R p + T + t.
auto pose_step(std::span<const Observation> observations, Point focal, const PoseFit& fit) {
  NormalEquations<6> equations;
  for (const Observation& seen : observations) {
    const Vec3d rotated = fit.rotation * seen.point;
    const Vec3d at = rotated + fit.translation;
    const Point image = Point{at.x, at.y} * (1 / at.z);
    const auto add = [&](Vec3d by_t, double residual) {
      const Vec3d by_w = cross(rotated, by_t);
      equations.add({by_w.x, by_w.y, by_w.z, by_t.x, by_t.y, by_t.z}, residual);
    };
    add(Vec3d{1, 0, -image.x} * (focal.x / at.z), focal.x * (seen.image.x - image.x));
    add(Vec3d{0, 1, -image.y} * (focal.y / at.z), focal.y * (seen.image.y - image.y));
  }
  return equations.solve();
}

}  // namespace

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

PoseFit refine_pose(std::span<const Observation> observations, Point focal, PoseFit fit) {
  fit.cost = reprojection_cost(observations, focal, fit);
  auto step = pose_step(observations, focal, fit);
  // A step can overshoot, as it does for a plane that is seen head on. It is then halved.
  double step_size = 1;
  for (int trial = 0; trial < 30 && step; ++trial) {
    const auto& s = *step;
    PoseFit tried{rotation_matrix(Vec3d{s[0], s[1], s[2]} * step_size) * fit.rotation,
                  fit.translation + Vec3d{s[3], s[4], s[5]} * step_size};
    tried.cost = reprojection_cost(observations, focal, tried);
    const bool has_converged = std::fabs(tried.cost - fit.cost) < 1e-4 * fit.cost + 1e-9;
    const bool is_better = tried.cost < fit.cost;
    if (is_better) fit = tried;
    if (has_converged) break;
    if (is_better) step = pose_step(observations, focal, fit);
    step_size = is_better ? 1 : step_size / 2;
  }
  if (std::isnan(fit.cost)) fit.cost = INFINITY;
  return fit;
}

std::array<PoseFit, 2> planar_poses(const Homography& plane_to_image, Point center) {
  // For a camera that looks straight at the centre, the homography's Jacobian there is the upper
  // 2x2 block of the rotation, over the distance. That fixes the third row up to its sign.
  const Point image = plane_to_image(center);
  const Vec3d ray = normalized(Vec3d{image.x, image.y, 1});
  const Vec3d across = normalized(cross(Vec3d{0, 1, 0}, ray));
  const Mat3d to_camera = Mat3d::from_columns(across, cross(ray, across), ray);
  const auto jacobian_times = [&](Point along) {
    const Point step = plane_to_image.derivative(center, along);
    const Vec3d rotated = transpose(to_camera) * Vec3d{step.x, step.y, 0} * ray.z;
    return Point{rotated.x, rotated.y};
  };
  Point a = jacobian_times({1, 0});
  Point b = jacobian_times({0, 1});
  // The distance is one over the Jacobian's larger singular value.
  const double distance =
      2 / (length(Point{a.x + b.y, a.y - b.x}) + length(Point{a.x - b.y, a.y + b.x}));
  a = a * distance;
  b = b * distance;
  const Point third_row{std::sqrt(std::max(1 - squared_length(a), 0.0)),
                        std::copysign(std::sqrt(std::max(1 - squared_length(b), 0.0)), -dot(a, b))};
  const auto pose = [&](double sign) {
    const Vec3d x = normalized(Vec3d{a.x, a.y, sign * third_row.x});
    const Vec3d z = normalized(cross(x, Vec3d{b.x, b.y, sign * third_row.y}));
    const Mat3d rotation = to_camera * Mat3d::from_columns(x, cross(z, x), z);
    return PoseFit{rotation, ray * distance - rotation * Vec3d{center.x, center.y, 0}};
  };
  return {pose(1), pose(-1)};
}

}  // namespace trilume::vision
