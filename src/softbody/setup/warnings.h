#pragma once

// Warnings about a world that will run, but not as its maker hopes.

#include "softbody/setup/fill.h"
#include "softbody/state.h"

namespace trilume::softbody {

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
