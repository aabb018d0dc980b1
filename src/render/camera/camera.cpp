#include "trilume/render/camera.h"

#include <algorithm>
#include <cmath>

#include "trilume/render/options.h"

#include "core/require.h"
#include "render/camera/frame.h"
#include "spatial/cloud/cloud.h"
#include "spatial/extent.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

/// The fraction of the picture's width or height that a framed scene fills.
constexpr double filled_fraction = 0.82;

bool are_parallel(Vec3d a, Vec3d b) { return length(cross(unit(a), unit(b))) < 1e-9; }

/// The side that models face: +z when y is up, and -y when z is.
Vec3d front_of(Vec3d up) {
  const Vec3d front = std::fabs(up.z) > 0.9 ? Vec3d{0, -1, 0} : Vec3d{0, 0, 1};
  return unit(front - up * dot(front, up));
}

/// Returns the nearest eye from which the scene fits in a frustum, whose `slopes` are the tangents
/// of its half angles. With a `target`, the axis passes through it.
Vec3d framing_eye(Context& context, const Scene& scene, const Axes& axes, Vec2<double> slopes,
                  const std::optional<Vec3d>& target) {
  const Box3d box = scene.bounds();
  if (box.empty() || box.size() == Vec3d{}) {
    const Vec3d center = target.value_or(box.empty() ? Vec3d{} : box.min);
    return center - axes.forward * std::max(1.0, 1e-3 * length(center - scene.origin()));
  }
  Vec3d sideways{};
  double ahead = INFINITY;
  for (const auto& [side, slope] : {std::pair{axes.right, slopes.x}, {axes.down, slopes.y}}) {
    const double high = extent_along(context, scene, side - axes.forward * slope);
    const double low = extent_along(context, scene, -side - axes.forward * slope);
    const double shift = target ? dot(side, *target - scene.origin()) : (high - low) / 2;
    sideways += side * shift;
    ahead = std::min(ahead, -std::max(high - shift, low + shift) / slope);
  }
  if (target) {
    const double target_ahead = dot(axes.forward, *target - scene.origin());
    ahead = std::min(ahead, target_ahead - 0.01 * length(box.size()));
  }
  return scene.origin() + sideways + axes.forward * ahead;
}

void require_size(int width, int height, std::string_view function) {
  require(width >= 1 && height >= 1 && width <= max_camera_side && height <= max_camera_side,
          "{}: the size {}x{} is impossible; each side must be from 1 to {} pixels", function,
          width, height, max_camera_side);
}

void require_up(Vec3d up, std::string_view function) {
  require(is_finite(up) && up != Vec3d{}, "{}: up is {},{},{}, which is not a direction", function,
          up.x, up.y, up.z);
}

void require_view_across_up(Vec3d forward, const std::optional<Vec3d>& up) {
  require(!up || !are_parallel(forward, *up),
          "camera: up lies along the line of sight; choose one across it");
}

}  // namespace

Vec3d unit(Vec3d vector) {
  const double largest = max_component(absolute(vector));
  return largest > 0 ? normalized(vector / largest) : Vec3d{};
}

Vec3d up_direction(const Scene& scene, const std::optional<Vec3d>& given,
                   std::string_view function) {
  const Vec3d first = scene.meshes().empty() ? Mesh{}.up : scene.meshes()[0]->up;
  const Vec3d up = given.value_or(scene.state().up.value_or(first));
  require_up(up, function);
  return unit(up);
}

Vec3d direction_at(Vec3d up, double azimuth, double elevation) {
  const Vec3d front = front_of(up);
  const Vec3d level = front * std::cos(azimuth) + cross(up, front) * std::sin(azimuth);
  return level * std::cos(elevation) + up * std::sin(elevation);
}

Axes axes_for(Vec3d forward, Vec3d up) {
  // Seen from straight above or below, the model's front goes to the bottom or top of the picture.
  if (are_parallel(forward, up)) up = front_of(up) * dot(forward, up);
  const Vec3d right = unit(cross(forward, up));
  return {right, cross(forward, right), forward};
}

double focal_length(const CameraOptions& options) {
  return options.height / (2 * std::tan(options.fov * degree / 2));
}

Matrix4 pixel_to_camera(const Camera& camera) {
  Matrix4 matrix = Matrix4::scaling({1 / camera.fx, 1 / camera.fy, 1});
  matrix.rows[0][2] = -camera.cx / camera.fx;
  matrix.rows[1][2] = -camera.cy / camera.fy;
  return matrix;
}

Vec3d target_of(const Scene& scene, const CameraOptions& options) {
  return options.look_at.value_or(scene.bounds().empty() ? Vec3d{} : scene.bounds().center());
}

Camera posed_camera(const CameraOptions& options, const Axes& axes, Vec3d eye) {
  const double focal = focal_length(options);
  Camera camera{.width = options.width,
                .height = options.height,
                .fx = focal,
                .fy = focal,
                .cx = (options.width - 1) / 2.0,
                .cy = (options.height - 1) / 2.0};
  int row = 0;
  for (const Vec3d axis : {axes.right, axes.down, axes.forward}) {
    // Adding zero turns -0 into 0.
    camera.world_to_camera.rows[row++] = {axis.x + 0, axis.y + 0, axis.z + 0, 0 - dot(axis, eye)};
  }
  return camera;
}

void require_camera(const Camera& camera, std::string_view function) {
  require_size(camera.width, camera.height, function);
  const auto usable = [](double focal) { return focal >= 1e-6 && focal <= 1e18; };
  require(usable(camera.fx) && usable(camera.fy),
          "{}: the camera's fx and fy must be from 1e-6 to 1e18, not {} and {}", function,
          camera.fx, camera.fy);
  require(std::fabs(camera.cx) <= 1e9 && std::fabs(camera.cy) <= 1e9,
          "{}: the camera's cx and cy cannot be {} and {}", function, camera.cx, camera.cy);
  require(is_rigid(camera.world_to_camera),
          "{}: the camera's world_to_camera is not a rotation and a translation", function);
}

void validate(const CameraOptions& options) {
  require_size(options.width, options.height, "camera");
  require_in_range(options, "camera");
  if (options.up) require_up(*options.up, "camera");
  if (options.eye && options.look_at) {
    require(*options.eye != *options.look_at, "camera: the eye is at the point that it looks at");
    require_view_across_up(*options.look_at - *options.eye, options.up);
  }
}

Camera make_camera(Context& context, const Scene& scene, const CameraOptions& options) {
  validate(options);
  require_scene_on_device(context, scene, "make_camera");
  if (const Scene& seen = with_discs(context, scene); &seen != &scene)
    return make_camera(context, seen, options);
  const Vec3d up = up_direction(scene, options.up, "camera");
  Vec3d forward = -direction_at(up, default_azimuth, default_elevation);
  if (options.eye) {
    const Vec3d target = target_of(scene, options);
    forward = target == *options.eye ? -front_of(up) : unit(target - *options.eye);
    require_view_across_up(forward, options.up);
  }
  const Axes axes = axes_for(forward, up);

  const double focal = focal_length(options);
  const Vec2<double> slopes{filled_fraction * options.width / (2 * focal),
                            filled_fraction * options.height / (2 * focal)};
  const Vec3d eye =
      options.eye ? *options.eye : framing_eye(context, scene, axes, slopes, options.look_at);
  return posed_camera(options, axes, eye);
}

}  // namespace trilume
