#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trilume/render/camera.h"

namespace trilume {

constexpr int max_orbit_views = 1'000'000;

enum class Orbit : std::uint8_t {
  /// The directions are seeded, uniform by area and evenly spread. Asking for more views keeps the
  /// earlier ones.
  scattered,
  /// Equal steps of one turn about the up direction, counter-clockwise from above.
  turntable,
};

struct OrbitOptions {
  Orbit orbit = Orbit::scattered;
  int views = 24;
  std::uint64_t seed = 0;
  /// The lowest and highest angle above the horizontal, in degrees; a turntable needs them equal.
  /// Without it, scattered views come from all round, and a turntable from 22 degrees above.
  std::optional<Vec2<double>> elevation;
  /// The distance from the eye to what it looks at. Without it, the eye is as near as fits the
  /// scene from every side.
  std::optional<double> distance;
};

/// Throws ArgumentError, naming the option, for cameras that are impossible whatever the scene.
void validate(const CameraOptions& camera, const OrbitOptions& options);

/// Makes upright cameras that all look at one point from one distance. Only a turntable can have
/// `camera.eye`, where it then starts, and which sets its elevation and distance. Throws
/// ArgumentError.
std::vector<Camera> make_cameras(Context& context, const Scene& scene, const CameraOptions& camera,
                                 const OrbitOptions& options);

}  // namespace trilume
