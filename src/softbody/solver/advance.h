#pragma once

#include "softbody/state.h"

namespace trilume::softbody {

/// Surveys the bodies after their points or bonds were changed by hand.
void take_stock(Context& context, State& state);

void advance(Context& context, State& state, double until);

}  // namespace trilume::softbody
