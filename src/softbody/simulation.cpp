// The public class, which checks its arguments and hands the work on.

#include "trilume/softbody/simulation.h"

#include "core/require.h"
#include "softbody/readouts.h"
#include "softbody/setup/checks.h"
#include "softbody/setup/setup.h"
#include "softbody/solver/solver.h"
#include "softbody/surface/surface.h"

namespace trilume::softbody {
namespace {

BodyState& body_of(State& state, int body, std::string_view function) {
  require(body >= 0 && body < std::ssize(state.bodies), "{}: there is no body {} among {}",
          function, body, state.bodies.size());
  return state.bodies[body];
}

PinTrack& pin_of(BodyState& body, int pin, std::string_view function) {
  require(pin >= 0 && pin < std::ssize(body.pins), "{}: there is no pin {} among the body's {}",
          function, pin, body.pins.size());
  return body.pins[pin];
}

State& usable(const Context& context, State& state, std::string_view function) {
  require(context.device() == state.device, "{}: the simulation is on {}, but the context is on {}",
          function, state.device.name(), context.device().name());
  if (!state.divergence.empty()) throw Diverged(state.divergence);
  return state;
}

BodyState& usable_body(const Context& context, State& state, int body, std::string_view function) {
  return body_of(usable(context, state, function), body, function);
}

}  // namespace

Simulation::Simulation(Context& context, World world) {
  require_valid(world);
  for (int body = 0; body < std::ssize(world.bodies); ++body)
    validate(context, *world.bodies[body].mesh, describe_body(world, body));
  state_ = std::make_unique<State>(State{.world = std::move(world), .device = context.device()});
  state_->warnings.during(context, [&] { set_up(context, *state_); });
}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::advance_to(Context& context, double time) {
  usable(context, *state_, "advance_to");
  require(std::isfinite(time) && time >= state_->time,
          "advance_to: time must be finite and no earlier than the present {:g}, not {:g}",
          state_->time, time);
  state_->warnings.during(context, [&] { advance(context, *state_, time); });
}

const World& Simulation::world() const { return state_->world; }
Device Simulation::device() const { return state_->device; }
double Simulation::time() const { return state_->time; }
Index Simulation::steps() const { return state_->steps; }
double Simulation::time_step() const { return softbody::time_step(*state_); }
Index Simulation::point_count(int body) const {
  return body_of(*state_, body, "point_count").count;
}

Points Simulation::points(Context& context, int body) {
  return describe_points(context, *state_, usable_body(context, *state_, body, "points"));
}

Measures Simulation::measure(Context& context, int body) {
  return softbody::measure(context, *state_, usable_body(context, *state_, body, "measure"));
}

Reaction Simulation::reaction(Context& context, int body, int pin) {
  BodyState& held = usable_body(context, *state_, body, "reaction");
  pin_of(held, pin, "reaction");
  return find_reaction(context, *state_, held, pin);
}

std::shared_ptr<const Mesh> Simulation::surface(Context& context, int body) {
  return make_surface(context, *state_, usable_body(context, *state_, body, "surface"));
}

void Simulation::set_points(Context& context, int body, const PointValues& values) {
  softbody::set_points(context, *state_, usable_body(context, *state_, body, "set_points"), values);
}

void Simulation::set_gravity(Vec3d gravity) {
  require(is_finite(cast<float>(gravity)), "set_gravity: gravity must be finite");
  state_->world.gravity = gravity;
}

void Simulation::move_pin(int body, int pin, const Keyframe& target) {
  PinTrack& track = pin_of(body_of(*state_, body, "move_pin"), pin, "move_pin");
  require(std::isfinite(target.time) && target.time > state_->time,
          "move_pin: the target's time must be finite and after the present {:g}, not {:g}",
          state_->time, target.time);
  require(is_finite(target.translate) && is_finite(target.rotate),
          "move_pin: the target's translate and rotate must be finite");
  track.redirect(state_->time, target);
}

void Simulation::cut(Context& context, int body, const Cut& cut) {
  BodyState& chosen = usable_body(context, *state_, body, "cut");
  const Cut now{.center = cut.center, .normal = cut.normal, .radius = cut.radius};
  require_sound(now, "cut");
  break_through(context, *state_, chosen, now);
  refresh_statistics(context, *state_);
}

}  // namespace trilume::softbody
