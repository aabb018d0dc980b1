#include <algorithm>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "softbody/contact/contact.h"
#include "softbody/solver/heat_kernels.h"
#include "softbody/solver/solver.h"

namespace trilume::softbody {
namespace {

void find_solid_fraction(Context& context, State& state, BodyState& body) {
  const Material& material = body.material();
  if (!melts(material)) return;
  if (body.stats.molten > 0) {
    for_each(context, body.count,
             RelaxOnFreezing{state.view(body), part_of(body, state.now()).u, body.temperatures,
                             material.liquidus});
  }
  for_each(context, body.count,
           FindSolidFraction{body.temperatures, material.solidus, material.liquidus,
                             part_of(body, state.now()).u});
}

Buffer<HeaterStep> heaters_during(Context& context, const World& world, Vec3d origin,
                                  Interval step) {
  std::vector<HeaterStep> heaters;
  for (const Heater& heater : world.heaters) {
    const double seconds = step.within(heater.start, heater.stop);
    if (seconds > 0) {
      heaters.push_back({relative_to(heater.box, origin), heater.temperature,
                         -std::expm1(-heater.rate * seconds)});
    }
  }
  return heaters.empty() ? Buffer<HeaterStep>() : queue_upload(context, heaters);
}

}  // namespace

bool has_heat_sources(const World& world) {
  const auto is_source = [](const auto& wall) { return wall.temperature.has_value(); };
  return !world.heaters.empty() || (world.ground && is_source(*world.ground)) ||
         std::ranges::any_of(world.obstacles, is_source);
}

void set_temperatures(Context& context, State& state, BodyState& body, Span<const float> given) {
  body.temperatures = Buffer<double>(context, body.count);
  for_each(context, body.count, SetTemperatures{given, body.given->temperature, body.temperatures});
  find_solid_fraction(context, state, body);
}

double heat_step(const BodyState& body) {
  if (body.temperatures.empty()) return INFINITY;
  return 0.15 * body.given->spacing * body.given->spacing / body.material().diffusivity;
}

void conduct_heat(Context& context, State& state, BodyState& body, Interval past) {
  if (body.temperatures.empty()) return;
  const auto steps =
      static_cast<Index>(std::clamp(std::ceil(past.length() / heat_step(body)), 1.0, 1e15));
  const double dt = past.length() / static_cast<double>(steps);
  const BodyView view = state.view(body);
  const auto conduction = static_cast<float>(body.material().diffusivity * dt / view.elasticity.mu);
  Buffer<double> next(context, body.count);
  for (Index k = 0; k < steps; ++k) {
    const double start = past.start + static_cast<double>(k) * dt;
    const Buffer<HeaterStep> heaters =
        heaters_during(context, state.world, body.origin_at(past.end), {start, start + dt});
    for_each(context, body.count,
             ConductHeat{view, wall_conditions(state, body, past.end), part_of(body, state.now()).u,
                         heaters, conduction, body.temperatures, next});
    std::swap(body.temperatures, next);
  }
  find_solid_fraction(context, state, body);
}

}  // namespace trilume::softbody
