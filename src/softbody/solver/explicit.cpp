// The explicit integrators: symplectic Euler, Verlet's method in its leapfrog form, and the
// classical fourth-order Runge-Kutta method.

#include "core/parallel/parallel.h"
#include "softbody/contact/contact.h"
#include "softbody/setup/setup.h"
#include "softbody/solver/boundary_schedule.h"
#include "softbody/solver/gather.h"
#include "softbody/solver/solver.h"
#include "softbody/solver/step_kernels.h"

namespace trilume::softbody {
namespace {

bool has_axial_forces(const BodyState& body) {
  const Material& material = body.material();
  return material.damping > 0 || body.has_springs || !body.is_whole() ||
         std::isfinite(material.fracture_strain);
}

/// Returns (1 - exp(-drag t)) / drag. A kick of that length integrates linear drag exactly over t =
/// `seconds`.
double against_drag(double seconds, double drag) {
  return drag > 0 ? -std::expm1(-drag * seconds) / drag : seconds;
}

/// A kick, which changes the velocities, and then a drift, which changes the positions.
struct Leap {
  int step;
  double kick;
  double dt;
  bool drifts;
};

void kick_and_drift(Context& context, State& state, const BoundarySchedule& schedule,
                    const Leap& leap) {
  for (BodyState& body : state.bodies) {
    const BodyView view = state.view(body);
    const Motion now = part_of(body, state.now());
    find_stress(context, view, now.u, {.commit = true, .step = leap.step});
    const auto run = [&]<bool axial_forces>() {
      for_each_gathered(
          context, body.count, ForcesOfChunk{view, now},
          KickAndDrift<axial_forces>{view, schedule.conditions(state, body, leap.step), now,
                                     part_of(body, state.next()),
                                     static_cast<float>(against_drag(leap.kick, body.given->drag)),
                                     static_cast<float>(leap.dt), leap.drifts});
    };
    has_axial_forces(body) ? run.operator()<true>() : run.operator()<false>();
  }
  state.step_forward();
}

void runge_kutta(Context& context, State& state, const BoundarySchedule& schedule, int step,
                 double time, double dt) {
  Buffer<Vec3f> forces(context, state.size());
  Buffer<Rates> sums(context, state.size());
  constexpr double stage_times[] = {0, 0.5, 0.5, 1};
  for (int number = 0; number < 4; ++number) {
    const Motion stage = number == 0 ? state.now() : state.next();
    for (BodyState& body : state.bodies) {
      const BodyView view = state.view(body);
      find_stress(context, view, part_of(body, stage).u, {.commit = number == 0, .step = step});
      for_each_gathered(context, body.count, ForcesOfChunk{view, part_of(body, stage)},
                        FindForce{view, part_of(body, stage), part_of(body, forces)});
    }
    if (!state.contacts.near.items.empty()) {
      for_each(context, state.size(),
               AddPairForces{pairs_at(state, stage, time + stage_times[number] * dt), forces});
    }
    for (BodyState& body : state.bodies) {
      for_each(context, body.count,
               RungeKuttaStage{state.view(body), schedule.conditions(state, body, step),
                               part_of(body, state.now()), part_of(body, stage),
                               part_of(body, state.next()), part_of(body, forces),
                               part_of(body, sums), number, static_cast<float>(dt)});
    }
  }
  state.step_forward();
}

}  // namespace

void find_stress(Context& context, const BodyView& body, Span<Field> u,
                 const StressOptions& options) {
  if (body.plastic.empty()) {
    for_each_gathered(context, body.size(), FitsOfChunk{body, u, false},
                      FindStress<false>{body, u, options});
  } else {
    const FindStress<true> kernel{body, u, options};
    for_each_gathered(context, body.size(), FitsOfChunk{body, u, kernel.needs_misfit()}, kernel);
  }
}

void take_explicit_steps(Context& context, State& state, double dt, int count) {
  const Integrator method = state.world.integrator;
  const double lag = method == Integrator::verlet ? dt / 2 : 0;
  const auto lag_before = [&](int step) { return step == 0 ? state.velocity_lag : lag; };
  std::vector<Step> steps;
  for (int k = 0; k < count; ++k) {
    const double time = state.time + k * dt;
    steps.push_back({{time, time + dt}, {time - lag_before(k), time + dt - lag}});
  }
  const BoundarySchedule schedule(context, state, steps);
  for (int k = 0; k < count; ++k) {
    const double time = steps[k].drift.start;
    update_contacts(context, state, time, dt);
    if (method == Integrator::rk4) {
      runge_kutta(context, state, schedule, k, time, dt);
    } else {
      kick_and_drift(context, state, schedule, {k, lag_before(k) + dt - lag, dt, true});
    }
    update_slips(context, state, time + dt, dt);
    for (BodyState& body : state.bodies) break_overstretched(context, state, body);
  }
  state.velocity_lag = lag;
}

void finish_kick(Context& context, State& state) {
  const double owed = state.velocity_lag;
  if (owed == 0) return;
  const double time = state.time;
  const BoundarySchedule schedule(context, state, {{{time, time}, {time - owed, time}}});
  update_contacts(context, state, time, 0);
  kick_and_drift(context, state, schedule, {0, owed, 2 * owed, false});
  state.velocity_lag = 0;
}

}  // namespace trilume::softbody
