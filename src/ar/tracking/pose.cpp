#include "ar/tracking/pose.h"

#include <algorithm>

#include "core/camera/distortion.h"
#include "core/math/affine.h"
#include "core/require.h"

namespace trilume::ar {
namespace {

/// From ideal pixels to the plane z = 1.
Matrix3 from_pixels(const Calibration& camera) {
  return Matrix3::stretch({camera.fx, camera.fy}, {camera.cx, camera.cy}).inverse();
}

/// The anchors in metres, and their images on the plane z = 1.
struct Problem {
  std::array<Vec3d, 9> points;
  std::array<Point, 9> images;
  Point focal;

  /// Sets the cost, and returns the equations of a turn and a shift that would lower it.
  NormalEquations<6> linearize(PoseFit& fit) const {
    NormalEquations<6> equations;
    fit.cost = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Vec3d arm = fit.rotation * points[i];
      const Vec3d at = arm + fit.translation;
      const Point image = Point{at.x, at.y} * (1 / at.z);
      const auto add = [&](Vec3d slope, double error) {
        const Vec3d twist = cross(arm, slope);
        equations.add({twist.x, twist.y, twist.z, slope.x, slope.y, slope.z}, error);
        fit.cost += at.z > 0 ? error * error : INFINITY;
      };
      add(Vec3d{1, 0, -image.x} * (focal.x / at.z), focal.x * (images[i].x - image.x));
      add(Vec3d{0, 1, -image.y} * (focal.y / at.z), focal.y * (images[i].y - image.y));
    }
    return equations;
  }

  /// Gauss and Newton's. Near a view from straight ahead a step can overshoot, and is then halved.
  PoseFit refined(PoseFit fit) const {
    std::optional<NormalEquations<6>::Vector> step = linearize(fit).solve();
    double share = 1;
    for (int trial = 0; trial < 30 && step; ++trial) {
      const auto& s = *step;
      PoseFit tried{rotation_by(Vec3d{s[0], s[1], s[2]} * share) * fit.rotation,
                    fit.translation + Vec3d{s[3], s[4], s[5]} * share};
      NormalEquations<6> equations = linearize(tried);
      const bool has_settled = std::fabs(tried.cost - fit.cost) < 1e-4 * fit.cost + 1e-9;
      if (tried.cost < fit.cost) {
        fit = tried;
        step = equations.solve();
        share = 1;
      } else {
        share /= 2;
      }
      if (has_settled) break;
    }
    if (std::isnan(fit.cost)) fit.cost = INFINITY;
    return fit;
  }
};

/// Collins and Bartoli's IPPE (2014), from the first-order behaviour of the homography at a point.
/// Seen along the ray to that point, the plane's axes are the rotation's upper 2x2 block over the
/// distance, which leaves one sign open.
std::array<PoseFit, 2> first_poses(const Matrix3& from_metres, Point center) {
  const Point image = from_metres(center);
  const Vec3d ray = normalized(Vec3d{image.x, image.y, 1});
  const Vec3d across = normalized(cross(Vec3d{0, 1, 0}, ray));
  const Matrix3 to_camera = Matrix3::of_columns(across, cross(ray, across), ray);
  const auto seen = [&](Point along) {
    const Point step = from_metres.step(center, along);
    const Vec3d turned = to_camera.transposed() * Vec3d{step.x, step.y, 0} * ray.z;
    return Point{turned.x, turned.y};
  };
  Point a = seen({1, 0});
  Point b = seen({0, 1});
  // One over the larger singular value.
  const double distance = 2 / (norm({a.x + b.y, a.y - b.x}) + norm({a.x - b.y, a.y + b.x}));
  a = a * distance;
  b = b * distance;
  const Point rise{
      std::sqrt(std::max(1 - square(a), 0.0)),
      std::copysign(std::sqrt(std::max(1 - square(b), 0.0)), -(a.x * b.x + a.y * b.y))};
  const auto pose = [&](double sign) {
    const Vec3d x = normalized(Vec3d{a.x, a.y, sign * rise.x});
    const Vec3d z = normalized(cross(x, Vec3d{b.x, b.y, sign * rise.y}));
    const Matrix3 rotation = to_camera * Matrix3::of_columns(x, cross(z, x), z);
    return PoseFit{rotation, ray * distance - rotation * Vec3d{center.x, center.y, 0}};
  };
  return {pose(1), pose(-1)};
}

}  // namespace

Matrix3 rotation_by(Vec3d rvec) {
  const double angle = length(rvec);
  const Vec3d axis = normalized(rvec);
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const auto turned = [&](Vec3d v) {
    return v * cosine + cross(axis, v) * sine + axis * (dot(axis, v) * (1 - cosine));
  };
  return Matrix3::of_columns(turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1}));
}

/// Through the quaternion, from its largest part: a target that faces the camera is half a turn
/// from it, where the usual formula fails.
Vec3d rvec_of(const Matrix3& rotation) {
  const auto& [x, y, z] = rotation;
  const std::array<std::array<double, 4>, 4> products{
      {{1 + x.x + y.y + z.z, z.y - y.z, x.z - z.x, y.x - x.y},
       {z.y - y.z, 1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x},
       {x.z - z.x, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
       {y.x - x.y, x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z}}};
  int largest = 0;
  for (int k = 1; k < 4; ++k) {
    if (products[k][k] > products[largest][largest]) largest = k;
  }
  const std::array<double, 4>& q = products[largest];
  const Vec3d axis = Vec3d{q[1], q[2], q[3]} * (q[0] < 0 ? -1 : 1);
  return normalized(axis) * (2 * std::atan2(length(axis), std::fabs(q[0])));
}

PlaneView PlaneView::of(const Matrix3& homography, std::span<const Point> inliers, double doubt) {
  const double share = 1 / static_cast<double>(inliers.size());
  Point middle{};
  for (const Point point : inliers) middle = middle + point * share;
  Vec3d moments{};
  for (const Point point : inliers) {
    const Point d = point - middle;
    moments += Vec3d{d.x * d.x, d.x * d.y, d.y * d.y} * share;
  }
  // Three points at -1, 0 and 1 have a variance of two thirds.
  moments = moments * 1.5;
  const Point across = Point{moments.x, moments.y} * (1 / std::sqrt(moments.x));
  const Point down{0, std::sqrt(std::max(moments.z - across.y * across.y, 0.0))};
  PlaneView view{homography, {}, doubt};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      view.anchors[3 * row + column] = middle + across * (column - 1) + down * (row - 1);
  }
  return view;
}

std::array<PoseFit, 2> fit_poses(const PlaneView& view, Point half_size,
                                 const Calibration& camera) {
  const Matrix3 to_metres = Matrix3::stretch({half_size.x, -half_size.y}, {});
  const Matrix3 to_image = from_pixels(camera) * view.homography;
  Problem problem{.focal = {camera.fx, camera.fy}};
  for (std::size_t i = 0; i < view.anchors.size(); ++i) {
    const Point point = to_metres(view.anchors[i]);
    problem.points[i] = {point.x, point.y, 0};
    problem.images[i] = to_image(view.anchors[i]);
  }
  std::array<PoseFit, 2> fits =
      first_poses(to_image * to_metres.inverse(), to_metres(view.anchors[4]));
  for (PoseFit& fit : fits) fit = problem.refined(fit);
  if (fits[1].cost < fits[0].cost) std::swap(fits[0], fits[1]);
  return fits;
}

const PoseFit& choose_pose(const std::array<PoseFit, 2>& fits, const PlaneView& view,
                           const std::optional<Matrix3>& last_rotation) {
  if (!last_rotation || fits[1].cost > 2 * fits[0].cost + 16 * view.doubt * view.doubt)
    return fits[0];
  const auto likeness = [&](const PoseFit& fit) {
    return dot(fit.rotation.column(2), last_rotation->column(2));
  };
  return likeness(fits[1]) > likeness(fits[0]) ? fits[1] : fits[0];
}

double aspect_of(const Matrix3& homography, const Calibration& camera) {
  const Matrix3 to_image = from_pixels(camera) * homography;
  return length(to_image.column(1)) / length(to_image.column(0));
}

Pose Pose::from_matrix(const Matrix4& target_to_camera) {
  require(is_rigid(target_to_camera), "Pose: the matrix must be a rotation and a translation");
  const auto rows = Affine<double>::from(target_to_camera);
  return {rvec_of({rows.x, rows.y, rows.z}), rows.offset};
}

Matrix4 Pose::matrix() const {
  const auto [x, y, z] = rotation_by(rvec);
  return {
      {{{x.x, x.y, x.z, tvec.x}, {y.x, y.y, y.z, tvec.y}, {z.x, z.y, z.z, tvec.z}, {0, 0, 0, 1}}}};
}

Vec2<double> project(const Sighting& sighting, Vec3d point) {
  const Calibration& camera = sighting.calibration;
  const Camera pinhole = camera.pinhole(sighting.pose.matrix());
  return Distortion<double>::of(pinhole, camera.distortion).distort(pinhole.project(point));
}

}  // namespace trilume::ar
