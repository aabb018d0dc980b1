#pragma once

// Steps start at `state.time`, which the caller moves on.

#include "softbody/solver/stress_kernels.h"
#include "softbody/state.h"

namespace trilume::softbody {

void find_stress(Context& context, const BodyView& body, Span<Field> u,
                 const StressOptions& options = {});

void take_explicit_steps(Context& context, State& state, double dt, int count);

/// Brings Verlet's velocities up to the time of its positions.
void finish_kick(Context& context, State& state);

/// Changes nothing, and returns false, when a shorter step is needed: this one found no answer, or
/// points moved so far that they may have passed through something. `insist` takes it anyway.
bool try_implicit_step(Context& context, State& state, double dt, bool insist);

}  // namespace trilume::softbody
