#pragma once

#include "softbody/solver/schedule.h"

namespace trilume::softbody {

/// Whether anything in the world has a temperature to give.
bool has_heat_sources(const World& world);

/// Without `given`, every point takes the body's first temperature.
void set_temperatures(Context& context, State& state, BodyState& body, Span<const float> given);

/// The longest step that conduction is stable in.
double heat_step(const BodyState& body);

/// Catches up with steps that have just been taken.
void conduct_heat(Context& context, State& state, BodyState& body, Interval past);

}  // namespace trilume::softbody
