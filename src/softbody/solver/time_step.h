#pragma once

// How long a step may be, as of the last `StepStatistics`.

#include "softbody/state.h"

namespace trilume::softbody {

/// The most steps that are taken before statistics are gathered again.
constexpr int block_steps = 20;

/// Returns the step that the CFL condition (Courant, Friedrichs and Lewy 1928) allows Verlet's
/// method, with a margin of about a half. With the speed of sound c, it is t (sqrt(1 + z^2) - z),
/// where t = spacing / 2c and z = damping / t.
double cfl_step(const BodyState& body);

/// Returns the longest step that the world's integrator takes unless it is given one.
double automatic_step(const State& state);
double time_step(const State& state);

/// Returns how long an implicit step may be before points at these speeds could tunnel.
double safe_travel_time(const State& state, double top_speed, double closing_speed);

int steps_in_block(const State& state, double dt);

}  // namespace trilume::softbody
