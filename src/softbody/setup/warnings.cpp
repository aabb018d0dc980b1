#include <algorithm>

#include <fmt/format.h>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "softbody/contact/contact.h"
#include "softbody/contact/contact_kernels.h"
#include "softbody/setup/checks.h"
#include "softbody/setup/setup.h"
#include "softbody/setup/shape_kernels.h"
#include "softbody/solver/solver.h"

namespace trilume::softbody {
namespace {

/// Returns a rough cost, from the benchmark's figures.
double seconds_per_step(const Context& context, const State& state) {
  const auto points = static_cast<double>(state.size());
  const auto bodies = static_cast<double>(state.bodies.size());
  const double verlet = context.device().is_cuda() ? 30e-6 * bodies + 0.35e-9 * points
                                                   : 0.25e-6 * points / context.threads();
  return state.world.integrator == Integrator::rk4 ? 4 * verlet : verlet;
}

bool has_point_inside(Context& context, State& state, const BodyState& body, const Solid& solid) {
  const Box3d bounds = body.bounds_at(state.time);
  if (max_component(maximum(bounds.min - solid.bounds.max, solid.bounds.min - bounds.max)) > 0)
    return false;
  std::vector<Vec3d> places;
  for (const Start& point : to_host(context, state.start.view().subview(body.first, body.count)))
    places.push_back(body.home + cast<double>(point.position));
  const Buffer<Vec3d> on_device = to_device(context, places);
  const std::vector<std::uint8_t> inside =
      to_host(context, contains(context, solid.scene, on_device.view(), solid.sign));
  return std::ranges::count(inside, 1) > 0;
}

/// Says why steps are short, and what may help.
std::string explain_short_steps(const State& state) {
  const auto hottest = std::ranges::min_element(state.bodies, {}, heat_step);
  if (heat_step(*hottest) < time_step(state))
    return describe_body(state.world, hottest->number) + " has a high diffusivity for its spacing";
  const std::string advice = "; try integrator = \"implicit\", whose steps may be of any length";
  if (state.world.time_step) return "time_step is short";
  const BodyState& body = *std::ranges::min_element(state.bodies, {}, cfl_step);
  const double crossing = body.given->spacing / sound_speed(body.material());
  const std::string name = describe_body(state.world, body.number);
  if (body.material().damping < 10 * crossing) return name + " is stiff for its spacing" + advice;
  return fmt::format("{} has much damping, which is in seconds and costs little below {:g}{}", name,
                     two_digits(crossing / 4), advice);
}

}  // namespace

void warn_if_thin(Context& context, State& state, BodyState& body, double lost) {
  const BodyView view = state.view(body);
  Buffer<std::uint8_t> near_deep(context, body.count);
  for_each(context, body.count, FlagNearDeep{view, near_deep});
  const CountAndFirst thin = reduce(context, body.count, CountThin{view.bonds, near_deep});
  const auto count = static_cast<double>(body.count);
  const std::string name = describe_body(state.world, body.number);
  if (static_cast<double>(thin.count) > 0.05 * count) {
    const Vec3d place =
        body.home +
        cast<double>(read_element(context, state.start, body.first + thin.first).position);
    context.warn(
        fmt::format("{}: {:.0f}% of it is under four points thick, as at ({:.4g}, {:.4g}, {:.4g}), "
                    "and will not bend as its modulus says; the spacing, {:g}, should be at most a "
                    "quarter of the thickness there",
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
  const MeasureOverlap::Value overlap = reduce(
      context, body.count, MeasureOverlap{state.view(body), wall_conditions(state, body, 0)});
  const std::string name = describe_body(state.world, body.number);
  if (overlap.ground > 0.25 * body.given->spacing) {
    context.warn(
        fmt::format("{} starts about {:.2g} below the ground; raise it", name, overlap.ground));
  }
  if (overlap.obstacles > 0.25 * body.given->spacing)
    context.warn(fmt::format("{} starts partly inside an obstacle, and may stick there", name));
}

void warn_if_merged(Context& context, State& state, const std::vector<Solid>& solids) {
  for (const BodyState& body : state.bodies) {
    for (int other = 0; other < std::ssize(solids); ++other) {
      if (other == body.number || !has_point_inside(context, state, body, solids[other])) continue;
      context.warn(fmt::format("{} starts partly inside {}, and may stay there; move one of them",
                               describe_body(state.world, body.number),
                               describe_body(state.world, other)));
      return;
    }
  }
}

void warn_if_crushed(Context& context, const State& state, BodyState& body) {
  // A few of the short bonds between cut cells give way in any hard knock.
  const bool is_crushed = !melts(body.material()) && body.stats.crushed > 2 + body.count / 500;
  if (body.was_warned_of_crushing || !(is_crushed || body.stats.overlap > 1)) return;
  body.was_warned_of_crushing = true;
  context.warn(fmt::format(
      "{} is {} at {:.4g} s, so parts may pass through each other; use a stiffer material or a "
      "gentler blow",
      describe_body(state.world, body.number),
      is_crushed ? "crushed to under a fifth of its length" : "pressed in by more than a spacing",
      state.time));
}

void warn_about_steps(Context& context, const State& state) {
  const World& world = state.world;
  const bool is_implicit = world.integrator == Integrator::implicit;
  const double stable = state.first_step;
  const double step = world.time_step.value_or(stable);
  if (!is_implicit && std::min(step, 1 / world.fps) > 1.5 * stable) {
    context.warn(fmt::format("time_step {:g} is likely to diverge: about {:g} is stable", step,
                             two_digits(stable)));
  }
  double shortest = time_step(state);
  for (const BodyState& body : state.bodies) shortest = std::min(shortest, heat_step(body));
  const double steps = world.duration / shortest;
  const double hours = steps * seconds_per_step(context, state) / 3600;
  if (hours < 1 || (is_implicit && shortest == time_step(state))) return;
  context.warn(fmt::format("the run needs {:.2g} steps of {:.2g} s, or about {:g} hours on {}: {}",
                           steps, shortest, two_digits(hours), context.device().name(),
                           explain_short_steps(state)));
}

}  // namespace trilume::softbody
