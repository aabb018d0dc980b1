#include "support/poster.h"

#include <algorithm>
#include <numbers>
#include <random>

#include "trilume/core/box.h"

namespace trilume {
namespace {

constexpr double poster_width = 0.2;

Vec2<double> bent(const ar::Calibration& camera, double x, double y) {
  const auto& k = camera.distortion;
  const double r = x * x + y * y;
  const double radial = 1 + k[0] * r + k[1] * r * r;
  return {x * radial + 2 * k[2] * x * y + k[3] * (r + 2 * x * x),
          y * radial + k[2] * (r + 2 * y * y) + 2 * k[3] * x * y};
}

double fisheye_radius(const ar::Calibration& camera, double angle) {
  const auto& k = camera.distortion;
  const double s = angle * angle;
  return angle * (1 + k[0] * s + k[1] * s * s + k[2] * s * s * s + k[3] * s * s * s * s);
}

/// Interpolates the pose through the start, the middle and the end of an exposure, which are the
/// moments -1, 0 and 1.
Matrix4 pose_at(const Shot& shot, const Matrix4& middle, double moment) {
  if (!shot.sweep) return middle;
  Matrix4 pose = middle;
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 4; ++c)
      pose.rows[r][c] +=
          std::fabs(moment) * ((*shot.sweep)[moment < 0 ? 0 : 1].rows[r][c] - middle.rows[r][c]);
  }
  return pose;
}

}  // namespace

Poster::Poster(const ar::Calibration& camera, int picture_width)
    : Poster(camera, Scenery(400).frame(picture_width, picture_width * 3 / 4,
                                        {.zoom = picture_width / 400.0})) {}

Poster::Poster(const ar::Calibration& camera, GrayFrame picture)
    : camera_(camera),
      picture_(std::move(picture)),
      wall_(Scenery(300).frame(camera.width, camera.height,
                               {.radians = 1, .zoom = camera.width / 800.0})) {}

Vec3d Poster::ray_through(double x, double y) const {
  const double down = (y - camera_.cy) / camera_.fy;
  const Vec2<double> seen{(x - camera_.cx - camera_.skew * down) / camera_.fx, down};
  if (camera_.lens == ar::LensModel::fisheye) {
    const double radius = std::sqrt(seen.x * seen.x + seen.y * seen.y) + 1e-300;
    double angle = radius;
    for (int step = 0; step < 10; ++step) angle += radius - fisheye_radius(camera_, angle);
    const double scale = std::sin(angle) / radius;
    return {seen.x * scale, seen.y * scale, std::cos(angle)};
  }
  Vec3d ray{seen.x, seen.y, 1};
  for (int step = 0; step < (camera_.distortion[0] == 0 ? 0 : 10); ++step) {
    const Vec2<double> now = bent(camera_, ray.x, ray.y);
    ray += {seen.x - now.x, seen.y - now.y, 0};
  }
  return ray;
}

std::optional<double> Poster::shade(const Matrix4& to_poster, Vec3d ray, double covered) const {
  const auto& [mx, my, mz, last] = to_poster.rows;
  const double t = -mz[3] / (mz[0] * ray.x + mz[1] * ray.y + mz[2] * ray.z);
  const double scale = picture_.width / poster_width;
  const double u =
      (mx[3] + t * (mx[0] * ray.x + mx[1] * ray.y + mx[2] * ray.z)) * scale + picture_.width / 2.0;
  const double v =
      picture_.height / 2.0 - (my[3] + t * (my[0] * ray.x + my[1] * ray.y + my[2] * ray.z)) * scale;
  if (!(t > 0 && u >= covered * picture_.width && u <= picture_.width && v >= 0 &&
        v <= picture_.height))
    return std::nullopt;
  const double x = std::clamp(u - 0.5, 0.0, picture_.width - 1.001);
  const double y = std::clamp(v - 0.5, 0.0, picture_.height - 1.001);
  const auto column = static_cast<int>(x);
  const auto row = static_cast<Index>(y);
  const std::uint8_t* at = &picture_.pixels[row * picture_.width + column];
  const auto along = [&](const std::uint8_t* pair) {
    return pair[0] + (pair[1] - pair[0]) * (x - column);
  };
  return along(at) + (along(at + picture_.width) - along(at)) * (y - static_cast<double>(row));
}

GrayFrame Poster::frame(const Shot& shot) const {
  // Each of a pixel's nine samples has its own moment, in an order that favours no side.
  constexpr std::array moments{-1, 4, -3, -2, 0, 2, 3, -4, 1};
  std::array<Matrix4, 9> to_poster;
  Box3d box;
  for (int k = 0; k < 9 && shot.pose; ++k) {
    const Matrix4 pose = pose_at(shot, shot.pose.value_or(Matrix4{}), moments[k] / 4.5);
    to_poster[k] = affine_inverse(pose);
    for (const Vec2<double> corner : corners(pose)) box = merged(box, Vec3d{corner.x, corner.y, 0});
  }
  // A fisheye bends the poster's edges far outward.
  const double margin =
      10 + (camera_.lens == ar::LensModel::fisheye ? 0.15 * max_component(box.size()) : 0);
  std::minstd_rand random(shot.exposure.seed + 1);
  const auto uniform = [&] { return static_cast<double>(random()) / 0x1p31 - 0.5; };
  GrayFrame made = wall_;
  for (int y = 0; y < made.height; ++y) {
    for (int x = 0; x < made.width; ++x) {
      const double wall = made.at(x, y);
      double value = wall;
      if (x > box.min.x - margin && x < box.max.x + margin && y > box.min.y - margin &&
          y < box.max.y + margin) {
        value = 0;
        for (int k = 0; k < 9; ++k) {
          const Vec2i step{k % 3 - 1, k / 3 - 1};
          const Vec3d ray = ray_through(x + step.x / 3.0, y + step.y / 3.0);
          value += shade(to_poster[k], ray, shot.covered).value_or(wall) / 9;
        }
      }
      // The sum of three uniform numbers is nearly normal.
      const double noise = 2 * shot.exposure.noise * (uniform() + uniform() + uniform());
      made.at(x, y) = static_cast<std::uint8_t>(std::lround(
          std::clamp(shot.exposure.gain * value + shot.exposure.bias + noise, 0.0, 255.0)));
    }
  }
  return made;
}

Vec2<double> Poster::project(const Matrix4& pose, Vec3d point) const {
  const Vec3d at = transform_point(pose, point);
  Vec2<double> seen = bent(camera_, at.x / at.z, at.y / at.z);
  if (camera_.lens == ar::LensModel::fisheye) {
    const double radius = fisheye_radius(camera_, std::atan2(std::hypot(at.x, at.y), at.z));
    seen = {radius * std::cos(std::atan2(at.y, at.x)), radius * std::sin(std::atan2(at.y, at.x))};
  }
  return {seen.x * camera_.fx + camera_.skew * seen.y + camera_.cx,
          seen.y * camera_.fy + camera_.cy};
}

ar::TargetCorners Poster::corners(const Matrix4& pose) const {
  const double x = poster_width / picture_.width * (picture_.width - 1) / 2;
  const double y = poster_width / picture_.width * (picture_.height - 1) / 2;
  return {project(pose, {-x, y, 0}), project(pose, {x, y, 0}), project(pose, {x, -y, 0}),
          project(pose, {-x, -y, 0})};
}

ar::Calibration plain_camera(int width, int height, double focal) {
  return {width, height, focal, focal, (width - 1) / 2.0, (height - 1) / 2.0};
}

Matrix4 facing_pose(Vec3d degrees, Vec3d place) {
  return Matrix4::translation(place) * Matrix4::rotation({180, 0, 0}) *
         Matrix4::rotation({degrees.x, degrees.y, 0}) * Matrix4::rotation({0, 0, degrees.z});
}

Matrix4 waving_pose(double time) {
  return facing_pose({-30 - 20 * std::sin(0.06 * time), 30 * std::sin(0.043 * time), 1.5 * time},
                     {0.06 * std::sin(0.13 * time), 0.02 + 0.03 * std::cos(0.17 * time),
                      0.5 + 0.08 * std::sin(0.05 * time)});
}

double mean_distance(const ar::TargetCorners& a, const ar::TargetCorners& b) {
  double sum = 0;
  for (int k = 0; k < 4; ++k) sum += std::hypot(a[k].x - b[k].x, a[k].y - b[k].y);
  return sum / 4;
}

double degrees_between(const Matrix4& a, const Matrix4& b) {
  double trace = 0;
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 3; ++c) trace += a.rows[r][c] * b.rows[r][c];
  }
  return std::acos(std::clamp((trace - 1) / 2, -1.0, 1.0)) * 180 / std::numbers::pi;
}

}  // namespace trilume
