#pragma once

// How long a step may be, as of the last survey.

#include "softbody/state.h"

namespace trilume::softbody {

/// Steps between surveys, at most.
constexpr int block_steps = 20;

/// Of Verlet's method, with a margin of about a half.
double stable_step(const BodyState& body);

/// The longest step that the world's integrator takes unless it is given one.
double automatic_step(const State& state);
double time_step(const State& state);

/// For the implicit integrator: how long points at these speeds may go unwatched.
double safe_travel_time(const State& state, double top_speed, double closing_speed);

int steps_until_survey(const State& state, double dt);

}  // namespace trilume::softbody
