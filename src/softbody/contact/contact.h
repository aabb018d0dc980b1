#pragma once

// Keeps track of what may touch what.

#include "softbody/state.h"

namespace trilume::softbody {

void set_up_obstacles(Context& context, State& state);

double least_spacing(const State& state);
/// How far two points may close in on each other, or one on an obstacle, between two searches.
double pair_margin(const State& state);
double wall_margin(const State& state);

/// The most speed that two points may have relative to each other before the next survey.
double closing_speed(const State& state);
/// And that one may have.
double top_speed(const State& state);

/// After a survey, which may have moved the bodies' frames.
void note_frames(Context& context, State& state, double time);

/// Searches again where a step of `dt` from `time` would go beyond what is known.
void look_ahead(Context& context, State& state, double time, double dt);

/// After an explicit step of `dt` that ended at `time`.
void follow_slips(Context& context, State& state, double time, double dt);

/// Makes the next `look_ahead` search again.
void forget_contacts(State& state);

PairsView pairs_at(State& state, const Motion& motion, double time);

/// With no loads, pins or pairs.
Surroundings walls_around(const State& state, const BodyState& body, double time);

}  // namespace trilume::softbody
