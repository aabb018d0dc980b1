#pragma once

// What callers can ask of a body. None of it changes what happens next.

#include "softbody/state.h"

namespace trilume::softbody {

/// Fills in only `origin`, `position` and `volume`.
Points place_points(Context& context, State& state, const BodyState& body);

Points describe_points(Context& context, State& state, BodyState& body);
Measures measure(Context& context, State& state, BodyState& body);
Reaction find_reaction(Context& context, State& state, BodyState& body, int pin);

}  // namespace trilume::softbody
