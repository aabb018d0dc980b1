#pragma once

// The time integrators. Steps start at `state.time`, which the caller advances.

#include "softbody/solver/stress_kernels.h"
#include "softbody/state.h"

namespace trilume::softbody {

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

}  // namespace trilume::softbody
