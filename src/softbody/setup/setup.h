#pragma once

// Makes the state of a simulation from its world.

#include "trilume/spatial/distance.h"

#include "softbody/setup/fill.h"
#include "softbody/state.h"

namespace trilume::softbody {

/// Fills `state` from its world, which is valid.
void set_up(Context& context, State& state);

void set_points(Context& context, State& state, BodyState& body, const PointValues& values);

// These make and break the bonds of a body.

/// Bonds the points that are within the support radius, unless empty space lies between them.
void make_bonds(Context& context, State& state, BodyState& body, const Scene& mesh, SignRule sign);

void break_overstretched(Context& context, State& state, BodyState& body);
void break_through(Context& context, State& state, BodyState& body, const Cut& cut);

/// Makes the present shape the reference configuration (an updated Lagrangian step), which lets a
/// liquid find new neighbours.
void bond_again(Context& context, State& state, BodyState& body);

/// Finds the connected components of the bonds, for `body.pieces` and `body.piece_count`.
void find_pieces(Context& context, BodyState& body);

// Warnings about a world that will run, but not as its maker hopes.

/// `lost` is the volume, in cells, that got no point.
void warn_if_thin(Context& context, State& state, BodyState& body, double lost);

/// Warns of a body that starts in the ground or in an obstacle.
void warn_if_overlapping(Context& context, State& state, BodyState& body);

/// Warns of bodies that start inside each other. `solids` are their meshes.
void warn_if_merged(Context& context, State& state, const std::vector<Solid>& solids);

/// Warns once, when the body's statistics show more pressure than its bonds or its contacts can
/// bear.
void warn_if_crushed(Context& context, const State& state, BodyState& body);

/// Warns of steps that are too long to be stable, or too many to wait for.
void warn_about_steps(Context& context, const State& state);

}  // namespace trilume::softbody
