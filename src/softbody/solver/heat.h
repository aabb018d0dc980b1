#pragma once

#include "softbody/solver/boundary_schedule.h"

namespace trilume::softbody {

/// Returns whether anything in the world has a temperature to give.
bool has_heat_sources(const World& world);

/// If `given` is empty, every point takes the body's initial temperature.
void set_temperatures(Context& context, State& state, BodyState& body, Span<const float> given);

/// Returns the longest step at which explicit conduction is stable: 0.15 spacing^2 / diffusivity.
double heat_step(const BodyState& body);

/// Advances the temperatures over the steps that have just been taken.
void conduct_heat(Context& context, State& state, BodyState& body, Interval past);

}  // namespace trilume::softbody
