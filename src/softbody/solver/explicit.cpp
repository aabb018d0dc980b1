// Euler's, Verlet's, and Runge and Kutta's methods.

#include "core/parallel/parallel.h"
#include "softbody/contact/contact.h"
#include "softbody/setup/bonds.h"
#include "softbody/solver/gather.h"
#include "softbody/solver/integrators.h"
#include "softbody/solver/schedule.h"
#include "softbody/solver/step_kernels.h"

namespace trilume::softbody {
namespace {

bool has_links(const BodyState& body) {
  const Material& material = body.material();
  return material.damping > 0 || body.has_springs || !body.is_whole() ||
         std::isfinite(material.fracture_strain);
}

/// How long a force would have to act to do what it does against drag in `seconds`.
double against_drag(double seconds, double drag) {
  return drag > 0 ? -std::expm1(-drag * seconds) / drag : seconds;
}

struct Leap {
  int step;
  double kick;
  double dt;
  bool drifts;
};

void kick_and_drift(Context& context, State& state, const Schedule& schedule, const Leap& leap) {
  for (BodyState& body : state.bodies) {
    const BodyView view = state.view(body);
    const Motion now = part_of(body, state.now());
    find_stress(context, view, now.u, {.commit = true, .step = leap.step});
    const auto run = [&]<bool links>() {
      for_each_gathered(
          context, body.count, ForcesOfRun{view, now},
          KickAndDrift<links>{view, schedule.around(state, body, leap.step), now,
                              part_of(body, state.next()),
                              static_cast<float>(against_drag(leap.kick, body.given->drag)),
                              static_cast<float>(leap.dt), leap.drifts});
    };
    if (has_links(body)) {
      run.operator()<true>();
    } else {
      run.operator()<false>();
    }
  }
  state.step_forward();
}

void runge_kutta(Context& context, State& state, const Schedule& schedule, int step, double time,
                 double dt) {
  Buffer<Vec3f> forces(context, state.size());
  Buffer<Rates> sums(context, state.size());
  constexpr double stage_times[] = {0, 0.5, 0.5, 1};
  for (int number = 0; number < 4; ++number) {
    const Motion stage = number == 0 ? state.now() : state.next();
    for (BodyState& body : state.bodies) {
      const BodyView view = state.view(body);
      find_stress(context, view, part_of(body, stage).u, {.commit = number == 0, .step = step});
      for_each_gathered(context, body.count, ForcesOfRun{view, part_of(body, stage)},
                        FindForce{view, part_of(body, stage), part_of(body, forces)});
    }
    if (!state.contacts.near.items.empty()) {
      for_each(context, state.size(),
               AddPairForces{pairs_at(state, stage, time + stage_times[number] * dt), forces});
    }
    for (BodyState& body : state.bodies) {
      for_each(context, body.count,
               RungeKuttaStage{state.view(body), schedule.around(state, body, step),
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
    for_each_gathered(context, body.size(), FitsOfRun{body, u, false},
                      FindStress<false>{body, u, options});
  } else {
    const FindStress<true> kernel{body, u, options};
    for_each_gathered(context, body.size(), FitsOfRun{body, u, kernel.needs_misfit()}, kernel);
  }
}

void take_explicit_steps(Context& context, State& state, double dt, int count) {
  const Integrator method = state.world.integrator;
  const double lag = method == Integrator::verlet ? dt / 2 : 0;
  const auto lag_before = [&](int step) { return step == 0 ? state.kick_owed : lag; };
  std::vector<Step> steps;
  for (int k = 0; k < count; ++k) {
    const double time = state.time + k * dt;
    steps.push_back({{time, time + dt}, {time - lag_before(k), time + dt - lag}});
  }
  const Schedule schedule(context, state, steps);
  for (int k = 0; k < count; ++k) {
    const double time = steps[k].drift.start;
    look_ahead(context, state, time, dt);
    if (method == Integrator::rk4) {
      runge_kutta(context, state, schedule, k, time, dt);
    } else {
      kick_and_drift(context, state, schedule, {k, lag_before(k) + dt - lag, dt, true});
    }
    follow_slips(context, state, time + dt, dt);
    for (BodyState& body : state.bodies) break_overstretched(context, state, body);
  }
  state.kick_owed = lag;
}

void finish_kick(Context& context, State& state) {
  const double owed = state.kick_owed;
  if (owed == 0) return;
  const double time = state.time;
  const Schedule schedule(context, state, {{{time, time}, {time - owed, time}}});
  look_ahead(context, state, time, 0);
  kick_and_drift(context, state, schedule, {0, owed, 2 * owed, false});
  state.kick_owed = 0;
}

}  // namespace trilume::softbody
