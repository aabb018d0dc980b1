#pragma once

#include "softbody/state.h"

namespace trilume::softbody {

/// Fills `state` from its world, which is valid.
void set_up(Context& context, State& state);

void set_points(Context& context, State& state, BodyState& body, const PointValues& values);

}  // namespace trilume::softbody
