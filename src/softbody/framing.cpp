#include "softbody/framing.h"

#include <algorithm>

#include "trilume/mesh/measure.h"
#include "trilume/mesh/shapes.h"

namespace trilume::softbody {
namespace {

/// In multiples of a body's size: how far the camera allows for a flight that nothing ends, and for
/// spreading over the ground.
constexpr double longest_flight = 3;
constexpr double spread = 0.2;

/// Where a body's box would be, relative to its start, if nothing but the ground stopped it.
std::vector<Vec3d> flight_of(const World& world, const Body& body, const Box3d& box) {
  constexpr int samples = 256;
  const double reach = longest_flight * max_component(box.size());
  const double drop = world.ground ? std::max(box.min.z - world.ground->height, 0.0) : INFINITY;
  std::vector<Vec3d> offsets;
  for (int k = 1; k <= samples; ++k) {
    // Closer together at the start, where a short flight is over.
    const double time = world.duration * k * k / (samples * samples);
    Vec3d offset = body.velocity * time + world.gravity * (time * time / 2);
    const bool has_landed = offset.z < -drop;
    if (has_landed) offset.z = -drop;
    const bool falls_to_ground = world.ground && offset.z < 0;
    if (length(falls_to_ground ? Vec3d{offset.x, offset.y, 0} : offset) > reach) break;
    offsets.push_back(offset);
    if (has_landed) break;
  }
  return offsets;
}

std::vector<Vec3d> moves_of_pins(const World& world, const Body& body) {
  std::vector<Vec3d> offsets;
  for (const Pin& pin : body.pins) {
    const Vec3d steady = pin.velocity * std::min(world.duration, pin.release);
    offsets.push_back(steady);
    for (const Keyframe& keyframe : pin.path) {
      const double share = std::min(1.0, std::min(world.duration, pin.release) / keyframe.time);
      offsets.push_back(steady + keyframe.translate * share);
    }
  }
  return offsets;
}

Box3d room_for(Context& context, const World& world, const Body& body) {
  const Box3d box = triangle_bounds(context, *body.mesh);
  const bool is_held =
      std::ranges::any_of(body.pins, [&](const Pin& pin) { return pin.release >= world.duration; });
  // Without a ground, obstacles are what a body is meant to land on.
  const bool flies = !is_held && (world.ground || world.obstacles.empty());
  std::vector<Vec3d> offsets = flies ? flight_of(world, body, box) : std::vector<Vec3d>();
  std::ranges::copy(moves_of_pins(world, body), std::back_inserter(offsets));

  Box3d room = box;
  for (const Vec3d offset : offsets) room = merged(room, Box3d{box.min + offset, box.max + offset});
  const double margin = spread * max_component(box.size());
  if (world.ground) {
    room.min.z = std::min(room.min.z, world.ground->height);
    return {room.min - Vec3d{margin, margin, 0}, room.max + Vec3d{margin, margin, 0}};
  }
  const Vec3d sag = world.gravity == Vec3d{} ? Vec3d{} : normalized(world.gravity) * margin;
  return merged(room, Box3d{room.min + sag, room.max + sag});
}

/// Of the unit cube.
Instance instance_filling(const Box3d& box) {
  const double thinnest = std::max(1e-3 * max_component(box.size()), 1e-12);
  return {.transform = Matrix4::translation(box.center()) *
                       Matrix4::scaling(maximum(box.size(), Vec3d{thinnest, thinnest, thinnest}))};
}

}  // namespace

Camera frame_world(Context& context, const World& world, const CameraOptions& options) {
  std::vector<Instance> boxes;
  boxes.reserve(world.bodies.size() + world.obstacles.size());
  for (const Body& body : world.bodies)
    boxes.push_back(instance_filling(room_for(context, world, body)));
  for (const Obstacle& obstacle : world.obstacles) {
    const Box3d box = triangle_bounds(context, *obstacle.mesh);
    if (!box.empty()) boxes.push_back(instance_filling(box));
  }
  Context host({.threads = 1});
  Mesh cube = make_box(host, {1, 1, 1});
  cube.up = {0, 0, 1};
  const Scene scene(host, {std::make_shared<const Mesh>(std::move(cube))}, std::move(boxes));
  return make_camera(host, scene, options);
}

}  // namespace trilume::softbody
