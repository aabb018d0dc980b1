#include "trilume/render/orbit.h"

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

/// The fraction of the picture's shorter side that the scene's bounding sphere fills.
constexpr double sphere_fill = 0.95;

double framing_distance(Context& context, const Scene& scene, const CameraOptions& camera,
                        Vec3d center) {
  const double slope =
      sphere_fill * std::min(camera.width, camera.height) / (2 * focal_length(camera));
  const double reach = reach_from(context, scene, center);
  return reach > 0 ? reach * std::hypot(1, slope) / slope : 1;
}

/// Returns point `view` of a Kronecker (additive recurrence) low-discrepancy sequence over the unit
/// square, shifted by the seed.
Vec2<double> scattered_point(std::uint64_t seed, int view) {
  const auto along = [&](std::uint64_t axis, std::uint64_t step) {
    const std::uint64_t bits = mix_bits(mix_bits(seed) + axis) + step * view;
    return static_cast<double>(bits >> 11) * 0x1p-53;
  };
  // The steps are the fractional parts of the golden ratio and of sqrt(2), which rationals
  // approximate badly.
  return {along(1, 0x9E3779B97F4A7C15ULL), along(2, 0x6A09E667F3BCC908ULL)};
}

/// Returns the direction from the camera's target toward its eye. Drawing the height uniformly
/// makes it uniform by area.
Vec3d scattered_direction(Vec3d up, const OrbitOptions& options, int view) {
  const Vec2<double> range = options.elevation.value_or(Vec2<double>{-90, 90});
  const Vec2<double> point = scattered_point(options.seed, view);
  const double height = std::lerp(std::sin(range.x * degree), std::sin(range.y * degree), point.y);
  return direction_at(up, 360 * degree * point.x, std::asin(height));
}

Vec3d turned_about(Vec3d axis, double angle, Vec3d v) {
  const Vec3d along = axis * dot(axis, v);
  return along + (v - along) * std::cos(angle) + cross(axis, v) * std::sin(angle);
}

}  // namespace

void validate(const CameraOptions& camera, const OrbitOptions& options) {
  validate(camera);
  require_in_range(options, "cameras");
  if (options.elevation) {
    const auto [low, high] = *options.elevation;
    require(low >= -90 && low <= high && high <= 90,
            "cameras: the elevation must run upward within -90 to 90 degrees, not from {} to {}",
            low, high);
    require(options.orbit != Orbit::turntable || low == high,
            "cameras: a turntable has one elevation, not a range");
  }
  if (!camera.eye) return;
  require(options.orbit == Orbit::turntable,
          "cameras: scattered views choose their own eyes; give a distance instead");
  require(!options.elevation && !options.distance,
          "cameras: the eye already sets the elevation and the distance");
}

std::vector<Camera> make_cameras(Context& context, const Scene& scene, const CameraOptions& camera,
                                 const OrbitOptions& options) {
  validate(camera, options);
  require_scene_on_device(context, scene, "make_cameras");
  if (const Scene& seen = with_discs(context, scene); &seen != &scene)
    return make_cameras(context, seen, camera, options);
  const Vec3d up = up_direction(scene, camera.up, "cameras");
  const Vec3d center = target_of(scene, camera);
  require(camera.eye != center, "cameras: the eye is at the point that it looks at");
  const double distance = camera.eye         ? length(*camera.eye - center)
                          : options.distance ? *options.distance
                                             : framing_distance(context, scene, camera, center);
  const double elevation = options.elevation ? options.elevation->x * degree : default_elevation;
  const Axes start = axes_for(
      -(camera.eye ? unit(*camera.eye - center) : direction_at(up, default_azimuth, elevation)),
      up);

  std::vector<Camera> cameras;
  for (int view = 0; view < options.views; ++view) {
    const auto turned = [&](Vec3d axis) {
      return turned_about(up, 360 * degree * view / options.views, axis);
    };
    const Axes axes = options.orbit == Orbit::turntable
                          ? Axes{turned(start.right), turned(start.down), turned(start.forward)}
                          : axes_for(-scattered_direction(up, options, view), up);
    cameras.push_back(posed_camera(camera, axes, center - axes.forward * distance));
  }
  return cameras;
}

}  // namespace trilume
