#pragma once

// Makes and breaks the bonds of a body.

#include "trilume/spatial/distance.h"

#include "softbody/state.h"

namespace trilume::softbody {

/// Bonds the points that are within the support radius, unless empty space lies between them.
void make_bonds(Context& context, State& state, BodyState& body, const Scene& mesh, SignRule sign);

void break_overstretched(Context& context, State& state, BodyState& body);
void break_through(Context& context, State& state, BodyState& body, const Cut& cut);

/// Makes the present shape the reference configuration (an updated Lagrangian step), which lets a
/// liquid find new neighbours.
void bond_again(Context& context, State& state, BodyState& body);

/// Finds the connected components of the bonds, for `body.pieces` and `body.piece_count`.
void find_pieces(Context& context, BodyState& body);

}  // namespace trilume::softbody
