#include <algorithm>

#include "softbody/contact/contact.h"
#include "softbody/solver/solver.h"

namespace trilume::softbody {
namespace {

/// Returns the factor by which deformation has raised the speed of sound, in spacings a second.
double stiffening(const BodyState& body) {
  const double squared = body.stats.most_stretch;
  if (flows(body.material()))
    return std::sqrt(std::max(squared, 1 / std::max<double>(body.stats.least_stretch, 0.01)));
  return body.material().law == Law::stvk ? squared : std::sqrt(squared);
}

/// Returns the speed at which points may run into something.
double impact_speed(const State& state) {
  return std::max(closing_speed(state), state.has_walls() ? top_speed(state) : 0);
}

double distance_between(const Box3d& a, const Box3d& b) {
  return length(maximum(maximum(a.min - b.max, b.min - a.max), Vec3d{}));
}

}  // namespace

double cfl_step(const BodyState& body) {
  const Material& material = body.material();
  const double undamped = (body.stats.molten > 0 ? 0.4 : 0.5) * body.given->spacing /
                          (sound_speed(material) * stiffening(body));
  const double ratio = std::max(material.damping, liquid_damping(body)) / undamped;
  return undamped / (std::hypot(1.0, ratio) + ratio);
}

double automatic_step(const State& state) {
  const World& world = state.world;
  if (world.integrator == Integrator::implicit) return 1 / world.fps;
  double step = 0.4 * least_spacing(state) / impact_speed(state);
  for (const BodyState& body : state.bodies) {
    step = std::min(step, world.integrator == Integrator::rk4
                              ? std::min(1.4 * cfl_step(body), 1 / body.given->drag)
                              : cfl_step(body));
  }
  return step;
}

double time_step(const State& state) {
  double step = state.world.time_step.value_or(automatic_step(state));
  // Heat catches up in steps of its own, during which a run cannot be cancelled.
  for (const BodyState& body : state.bodies) step = std::min(step, 1000 * heat_step(body));
  if (state.world.integrator != Integrator::implicit) return step;
  return std::min({step, state.implicit_step_limit,
                   0.7 * safe_travel_time(state, top_speed(state), closing_speed(state))});
}

double safe_travel_time(const State& state, double top_speed, double closing_speed) {
  double to_obstacles = INFINITY;
  double to_points = state.contacts.near.items.empty() ? INFINITY : 0;
  for (const BodyState& body : state.bodies) {
    const Box3d bounds = body.bounds_at(state.time);
    if (state.contacts.obstacles) {
      to_obstacles =
          std::min(to_obstacles, distance_between(bounds, state.contacts.obstacles->bounds()) -
                                     body.given->spacing);
    }
    for (int other = 0; other < body.number; ++other) {
      to_points = std::min(
          to_points, distance_between(bounds, state.bodies[other].bounds_at(state.time)) -
                         1.5 * std::max(body.given->spacing, state.bodies[other].given->spacing));
    }
    if (!body.is_whole() || std::isfinite(body.material().fracture_strain)) to_points = 0;
  }
  return std::min(std::max(to_obstacles, wall_margin(state)) / top_speed,
                  std::max(to_points, pair_margin(state)) / closing_speed);
}

int steps_in_block(const State& state, double dt) {
  const double steps = 2 * least_spacing(state) / (impact_speed(state) * dt);
  return std::min(static_cast<int>(std::clamp<double>(steps, 2, block_steps)), state.liquid_steps);
}

}  // namespace trilume::softbody
