#pragma once

// The broad phase of contact, by Verlet lists (Verlet 1967): each point lists all that is within
// its range plus a margin, and the lists are made again only when points could have crossed that
// margin.

#include "softbody/state.h"

namespace trilume::softbody {

void set_up_obstacles(Context& context, State& state);

double least_spacing(const State& state);
/// These two return how far two points may close in on each other, or one on an obstacle, between
/// searches.
double pair_margin(const State& state);
double wall_margin(const State& state);

/// Returns the highest speed that two points may have relative to each other in the next block.
double closing_speed(const State& state);
/// Returns the highest speed that any one point may have in the next block.
double top_speed(const State& state);

/// Uploads each `ContactBody`. It is called after each block, which may have moved the bodies'
/// frames.
void upload_contact_bodies(Context& context, State& state, double time);

/// Searches again if a step of `dt` from `time` could take a point beyond its margin.
void update_contacts(Context& context, State& state, double time, double dt);

/// Updates the tangential springs of friction, after an explicit step of `dt` that ended at `time`.
void update_slips(Context& context, State& state, double time, double dt);

/// Makes the next `update_contacts` search again.
void invalidate_contacts(State& state);

PairsView pairs_at(State& state, const Motion& motion, double time);

/// Returns a body's boundary conditions with no loads, pins or contact pairs.
BoundaryConditions wall_conditions(const State& state, const BodyState& body, double time);

}  // namespace trilume::softbody
