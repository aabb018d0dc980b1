#include "softbody/advice.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/parallel.h"
#include "core/primitives.h"
#include "softbody/checks.h"
#include "softbody/contact.h"
#include "softbody/contact_kernels.h"
#include "softbody/shape_kernels.h"
#include "softbody/time_step.h"

namespace trilume::softbody {
namespace {

/// Roughly, from the benchmark.
double seconds_per_step(const Context& context, const State& state) {
  const auto points = static_cast<double>(state.size());
  const auto bodies = static_cast<double>(state.bodies.size());
  const double verlet = context.device().is_cuda() ? 15e-6 * bodies + 0.4e-9 * points
                                                   : 0.25e-6 * points / context.threads();
  return state.world.integrator == Integrator::rk4 ? 4 * verlet : verlet;
}

}  // namespace

void warn_if_thin(Context& context, State& state, BodyState& body, double lost) {
  const BodyView view = state.view(body);
  Buffer<std::uint8_t> near_deep(context, body.count);
  for_each(context, body.count, FlagNearDeep{view, near_deep});
  const CountThin::Value thin = reduce(context, body.count, CountThin{view.bonds, near_deep});
  const auto count = static_cast<double>(body.count);
  const std::string name = describe_body(state.world, body.number);
  if (static_cast<double>(thin.count) > 0.05 * count) {
    const Vec3d place =
        body.home +
        cast<double>(read_element(context, state.start, body.first + thin.first).position);
    context.warn(
        fmt::format("{}: {:.0f}% of it is under four points thick, as at ({:.4g}, {:.4g}, {:.4g}), "
                    "and will not "
                    "bend as its modulus says; a spacing below {:g} would help",
                    name, 100 * static_cast<double>(thin.count) / count, place.x, place.y, place.z,
                    body.given->spacing));
  }
  if (lost > 0.01 * count) {
    context.warn(
        fmt::format("{}: about {:.0f}% of its volume is too thin to get points at spacing {:g}, "
                    "and has no mass",
                    name, 100 * lost / (lost + count), body.given->spacing));
  }
}

void warn_if_overlapping(Context& context, State& state, BodyState& body) {
  if (!state.has_walls()) return;
  const MeasureOverlap::Value overlap =
      reduce(context, body.count, MeasureOverlap{state.view(body), walls_around(state, body, 0)});
  const std::string name = describe_body(state.world, body.number);
  if (overlap.ground > 0.25 * body.given->spacing) {
    context.warn(
        fmt::format("{} starts about {:.2g} below the ground; raise it", name, overlap.ground));
  }
  if (overlap.obstacles > 0.25 * body.given->spacing)
    context.warn(fmt::format("{} starts partly inside an obstacle, and may stick there", name));
}

void warn_about_steps(Context& context, const State& state) {
  const World& world = state.world;
  if (world.integrator == Integrator::implicit) return;
  const double stable = state.first_step;
  const double step = world.time_step.value_or(stable);
  if (std::min(step, 1 / world.fps) > 1.5 * stable) {
    context.warn(fmt::format("time_step {:g} is likely to diverge: about {:g} is stable", step,
                             two_digits(stable)));
  }
  const double steps = world.duration / time_step(state);
  const double hours = steps * seconds_per_step(context, state) / 3600;
  if (hours < 1) return;
  const auto stiffest = std::ranges::min_element(state.bodies, {}, stable_step);
  context.warn(fmt::format(
      "{}: the run needs {:.2g} steps of {:.2g} s, which would take about {:g} hours on {}; try "
      "integrator = \"implicit\", whose steps may be of any length",
      world.time_step ? "time_step is short"
                      : describe_body(world, stiffest->number) + " is stiff for its spacing",
      steps, time_step(state), two_digits(hours), context.device().name()));
}

}  // namespace trilume::softbody
