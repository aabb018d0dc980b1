#include "render/integrator/studio.h"

#include <array>
#include <cmath>
#include <numbers>

#include "render/camera/frame.h"
#include "spatial/extent.h"

namespace trilume {
namespace {

/// The key light's radius divided by its distance, which sets the width of penumbras.
constexpr float key_size = 0.3f;
/// The directions of the lights, as distances to the camera's right, above it and behind it.
constexpr Vec3d key_direction_from_camera{-0.55, 0.68, 0.62};
constexpr Vec3d fill_direction_from_camera{0.8, 0, 0.6};
/// The largest ambient occlusion radius, as a fraction of the scene's diagonal.
constexpr double occlusion_radius_per_diagonal = 0.4;

double fraction(double value) { return value - std::floor(value); }

}  // namespace

Vec2f spiral_point(int k, int count) {
  const double radius = std::sqrt((k + 0.5) / count);
  const double angle = 2 * std::numbers::pi * fraction(k * std::numbers::phi);
  return {static_cast<float>(radius * std::cos(angle)),
          static_cast<float>(radius * std::sin(angle))};
}

Floor find_floor(Context& context, const Scene& scene, const RenderOptions& options) {
  const Vec3d up = up_direction(scene, options.up, "render");
  const bool wanted = options.floor_shadow && options.shadows && options.shading == Shading::studio;
  if (!wanted) return {up, NAN};
  return {up, options.floor_height ? *options.floor_height - dot(scene.origin(), up)
                                   : -extent_along(context, scene, -up)};
}

Studio make_studio(const Scene& scene, const Floor& floor, const Camera& camera) {
  const auto axes = Affine<double>::from(camera.world_to_camera);
  const auto toward = [&](Vec3d from_camera) {
    const auto [right, above, behind] = from_camera;
    return cast<float>(unit(axes.x * right - axes.y * above - axes.z * behind));
  };
  const bool has_floor = dot(camera.eye() - scene.origin(), floor.up) > floor.height;
  const Box3d box = scene.bounds();
  return {
      .up = cast<float>(floor.up),
      .to_key = toward(key_direction_from_camera),
      .to_fill = toward(fill_direction_from_camera),
      .floor_height = has_floor ? static_cast<float>(floor.height) : NAN,
      .largest_occlusion_radius =
          box.empty() ? 0 : static_cast<float>(occlusion_radius_per_diagonal * length(box.size()))};
}

std::vector<Sample> make_samples(int samples) {
  // The 4 by 4 Bayer matrix gives neighbouring pixels points that are far apart on the spiral.
  constexpr std::array<int, pattern_pixels> turns{0, 8,  2, 10, 12, 4, 14, 6,
                                                  3, 11, 1, 9,  15, 7, 13, 5};
  constexpr double inverse_plastic_number = 0.7548776662466927;
  const int count = pattern_pixels * samples;
  std::vector<Sample> result;
  for (const int turn : turns) {
    for (int s = 0; s < samples; ++s) {
      const int k = s * pattern_pixels + turn;
      const Vec2f disc = spiral_point(k, count);
      const double from_middle = s - (samples - 1) / 2.0;
      const auto reach = static_cast<float>(1 - fraction(k * inverse_plastic_number));
      result.push_back(
          {.offset = {static_cast<float>(from_middle / samples),
                      static_cast<float>(fraction(from_middle * std::numbers::phi + 0.5) - 0.5)},
           .sky_direction = {disc.x, disc.y, std::sqrt(1 - disc.x * disc.x - disc.y * disc.y)},
           .sky_reach = reach,
           .key_direction = {key_size * disc.x, key_size * disc.y, 1}});
    }
  }
  return result;
}

}  // namespace trilume
