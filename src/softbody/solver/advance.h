#pragma once

#include "softbody/state.h"

namespace trilume::softbody {

/// Gathers the bodies' statistics again, after their points or bonds were changed outside a step.
void refresh_statistics(Context& context, State& state);

void advance(Context& context, State& state, double until);

}  // namespace trilume::softbody
