#pragma once

// Advances a world in time. Its parts are the choice of the step, the integrators, and heat.

#include "softbody/solver/boundary_schedule.h"
#include "softbody/solver/stress_kernels.h"
#include "softbody/state.h"

namespace trilume::softbody {

/// Gathers the bodies' statistics again, after their points or bonds were changed outside a step.
void refresh_statistics(Context& context, State& state);

void advance(Context& context, State& state, double until);

// How long a step may be, as of the last `StepStatistics`.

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

// The time integrators. Steps start at `state.time`, which the caller advances.

/// Brings every point's `PointStress` up to date.
void find_stress(Context& context, const BodyView& body, Span<Field> u,
                 const StressOptions& options = {});

void take_explicit_steps(Context& context, State& state, double dt, int count);

/// Brings Verlet's velocities up to the time of its positions.
void finish_kick(Context& context, State& state);

/// Changes nothing, and returns false, when a shorter step is needed: Newton's method did not
/// converge, or points moved so far that they may have tunnelled through something. `insist` takes
/// the step anyway.
bool try_implicit_step(Context& context, State& state, double dt, bool insist);

// Heat conduction.

/// Returns whether anything in the world has a temperature to give.
bool has_heat_sources(const World& world);

/// If `given` is empty, every point takes the body's initial temperature.
void set_temperatures(Context& context, State& state, BodyState& body, Span<const float> given);

/// Returns the longest step at which explicit conduction is stable: 0.15 spacing^2 / diffusivity.
double heat_step(const BodyState& body);

/// Advances the temperatures over the steps that have just been taken.
void conduct_heat(Context& context, State& state, BodyState& body, Interval past);

}  // namespace trilume::softbody
