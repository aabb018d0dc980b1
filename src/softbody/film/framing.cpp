#include <algorithm>
#include <cmath>

#include "trilume/mesh/measure.h"
#include "trilume/mesh/shapes.h"

#include "core/host_memory.h"
#include "softbody/film/stage.h"

namespace trilume::softbody {
namespace {

/// The room that the camera leaves, in multiples of a body's size, for a flight that nothing ends
/// and for spreading over the ground.
constexpr double longest_flight = 3;
constexpr double spread = 0.2;
/// The share of its speed with which an elastic body is taken to rebound.
constexpr double restitution = 0.8;

Vec3d force_on(const Body& body, double time) {
  Vec3d total{};
  for (const Force& force : body.forces) {
    if (time >= force.start && time < force.stop) total += force.force;
  }
  return total;
}

/// Returns the velocity after an impact on the ground, with Coulomb friction.
Vec3d rebound(Vec3d velocity, double bounce, double friction) {
  const double impulse = -(1 + bounce) * velocity.z;
  const double sliding = std::hypot(velocity.x, velocity.y);
  const double kept = sliding > friction * impulse ? 1 - friction * impulse / sliding : 0;
  return {kept * velocity.x, kept * velocity.y, velocity.z + impulse};
}

/// Returns the offsets that a body's box would pass through if it were rigid and met nothing but
/// the ground. It is followed for `reach`, and all the way down to a ground.
std::vector<Vec3d> flight_of(const World& world, const Body& body, const Box3d& box, double mass,
                             double reach) {
  constexpr int steps = 4096;
  const double drop = world.ground ? std::max(box.min.z - world.ground->height, 0.0) : INFINITY;
  const double bounce = std::isfinite(body.material.yield_stress) ? 0 : restitution;
  std::vector<Vec3d> offsets;
  Vec3d offset{};
  Vec3d velocity = body.velocity;
  double time = 0;
  for (int k = 1; k <= steps; ++k) {
    // Steps are shorter at the start, so that a short flight is resolved.
    const double step = world.duration * k * k / (steps * steps) - time;
    const Vec3d kick = (world.gravity + force_on(body, time) / mass) * step;
    offset += (velocity + kick / 2.0) * step;
    velocity += kick;
    time += step;
    if (world.ground && offset.z < -drop) {
      offset.z = -drop;
      const bool is_resting = velocity.z >= 2 * kick.z;
      if (velocity.z < 0)
        velocity = rebound(velocity, is_resting ? 0 : bounce, world.ground->friction);
    }
    const bool falls_to_ground = world.ground && offset.z < 0;
    if (!(length(falls_to_ground ? Vec3d{offset.x, offset.y, 0} : offset) <= reach)) break;
    offsets.push_back(offset);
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

Box3d room_for(Context& context, const World& world, const Body& body, double mass) {
  const Box3d box = triangle_bounds(context, *body.mesh);
  const double size = max_component(box.size());
  const bool is_held =
      std::ranges::any_of(body.pins, [&](const Pin& pin) { return pin.release >= world.duration; });
  const bool is_cut =
      std::ranges::any_of(body.cuts, [&](const Cut& cut) { return cut.time < world.duration; });
  // Without a ground, obstacles are what a body is meant to land on.
  const bool flies = (!is_held || is_cut) && (world.ground || world.obstacles.empty());
  // What is cut from a held body may only swing down by its length.
  const double reach = is_held ? size : longest_flight * size;
  std::vector<Vec3d> offsets =
      flies ? flight_of(world, body, box, mass, reach) : std::vector<Vec3d>();
  std::ranges::copy(moves_of_pins(world, body), std::back_inserter(offsets));

  Box3d room = box;
  for (const Vec3d offset : offsets) room = merged(room, Box3d{box.min + offset, box.max + offset});
  const double margin = spread * size;
  if (world.ground) {
    room.min.z = std::min(room.min.z, world.ground->height);
    return {room.min - Vec3d{margin, margin, 0}, room.max + Vec3d{margin, margin, 0}};
  }
  const Vec3d sag = world.gravity == Vec3d{} ? Vec3d{} : normalized(world.gravity) * margin;
  return merged(room, Box3d{room.min + sag, room.max + sag});
}

/// Returns an instance of the unit cube that fills the box.
Instance instance_filling(const Box3d& box) {
  const double thinnest = std::max(1e-3 * max_component(box.size()), 1e-12);
  return {.transform = Matrix4::translation(box.center()) *
                       Matrix4::scaling(maximum(box.size(), Vec3d{thinnest, thinnest, thinnest}))};
}

Camera frame_with_obstacles(Context& context, const World& world, std::vector<Instance> boxes,
                            const CameraOptions& options) {
  for (const Obstacle& obstacle : world.obstacles) {
    const Box3d box = triangle_bounds(context, *obstacle.mesh);
    if (!box.empty()) boxes.push_back(instance_filling(box));
  }
  Context host = make_host_context(context);
  Mesh cube = make_box(host, {1, 1, 1});
  cube.up = {0, 0, 1};
  const Scene scene(host, {std::make_shared<const Mesh>(std::move(cube))}, std::move(boxes));
  return make_camera(host, scene, options);
}

}  // namespace

Camera frame_motion(Context& context, const Simulation& simulation, const CameraOptions& options) {
  const World& world = simulation.world();
  std::vector<Instance> boxes;
  for (int number = 0; number < std::ssize(world.bodies); ++number) {
    const Body& body = world.bodies[number];
    const double rough_mass = body.material.density * std::pow(body.spacing, 3) *
                              static_cast<double>(simulation.point_count(number));
    boxes.push_back(instance_filling(room_for(context, world, body, rough_mass)));
  }
  return frame_with_obstacles(context, world, std::move(boxes), options);
}

Camera frame_surfaces(Context& context, const World& world,
                      const std::vector<std::shared_ptr<const Mesh>>& surfaces,
                      const CameraOptions& options) {
  std::vector<Instance> boxes;
  for (const auto& surface : surfaces) {
    Box3d box = triangle_bounds(context, *surface);
    if (box.empty()) continue;
    // A ground that is near has the body's shadow on it.
    if (world.ground && box.min.z - world.ground->height < max_component(box.size()))
      box.min.z = std::min(box.min.z, world.ground->height);
    boxes.push_back(instance_filling(box));
  }
  return frame_with_obstacles(context, world, std::move(boxes), options);
}

bool is_in_view(const Camera& camera, Vec3d point) {
  const Vec2<double> pixel = camera.project(point);
  const double x = pixel.x + 0.5;
  const double y = pixel.y + 0.5;
  return x >= 0 && x <= camera.width && y >= 0 && y <= camera.height;
}

}  // namespace trilume::softbody
