// Time goes on in blocks of steps. Between them the host surveys each body, and acts on that.

#include "softbody/solver/advance.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "softbody/contact/contact.h"
#include "softbody/setup/advice.h"
#include "softbody/setup/bonds.h"
#include "softbody/setup/checks.h"
#include "softbody/solver/heat.h"
#include "softbody/solver/integrators.h"
#include "softbody/solver/time_step.h"
#include "softbody/surface/surface.h"

namespace trilume::softbody {
namespace {

/// Steps that were taken, or none.
struct Block {
  double start;
  double dt = 0;
  int count = 0;
};

[[noreturn]] void diverge(Context& context, State& state, const BodyState& body, Index point,
                          double time) {
  const Vec3d place =
      body.home + cast<double>(read_element(context, state.start, body.first + point).position);
  const World& world = state.world;
  const double stable = state.first_step;
  const double step = world.time_step.value_or(stable);
  const std::string advice =
      world.integrator != Integrator::implicit && step > stable
          ? fmt::format("time_step is {:g} s, and about {:g} s is stable", step, two_digits(stable))
          : fmt::format("try a stiffer material, gentler loads, or time_step = {:g}",
                        two_digits(std::min(step, stable) / 4));
  state.divergence = fmt::format(
      "{} diverged at {:.6g} s, at its point {}, which started at ({:.6g}, {:.6g}, {:.6g}); {}",
      describe_body(world, body.number), time, point, place.x, place.y, place.z, advice);
  throw Diverged(state.divergence);
}

/// Along each axis where a range lies to one side of zero, its middle. Points that a pin holds
/// still keep zero in the range, and so stay exactly where they are.
Vec3f drift_of(const Box3f& range) {
  Vec3f middle = range.center();
  for (int axis = 0; axis < 3; ++axis) {
    if (range.min[axis] <= 0 && range.max[axis] >= 0) middle.set(axis, 0);
  }
  return middle;
}

void follow_with_frame(Context& context, State& state, BodyState& body) {
  Survey& survey = body.survey;
  const Vec3f offset = drift_of(survey.u);
  const Vec3f velocity = drift_of(survey.v);
  if (offset == Vec3f{} && velocity == Vec3f{}) return;
  for_each(context, body.count, ShiftFrame{part_of(body, state.now()), offset, velocity});
  body.frame = {state.time, body.frame.at(state.time) + cast<double>(offset),
                body.frame.velocity + cast<double>(velocity)};
  survey.u = {survey.u.min - offset, survey.u.max - offset};
  survey.places = {survey.places.min - offset, survey.places.max - offset};
  survey.v = {survey.v.min - velocity, survey.v.max - velocity};
}

void survey_body(Context& context, State& state, BodyState& body, const Block& block) {
  const PairsView pairs = block.count > 0 ? pairs_at(state, state.now(), state.time) : PairsView{};
  const Survey survey =
      reduce(context, body.count,
             TakeSurvey{state.view(body), part_of(body, state.now()), pairs, body.first});
  if (const std::uint64_t fault = survey.counters.first_fault; fault != UINT64_MAX) {
    diverge(context, state, body, static_cast<Index>(fault & UINT32_MAX),
            block.start + static_cast<double>(fault >> 32) * block.dt);
  }
  if (survey.first_lost != UINT32_MAX) diverge(context, state, body, survey.first_lost, state.time);
  if (survey.counters.dropped_ends != body.survey.counters.dropped_ends) {
    ++body.bonds_version;
    forget_contacts(state);
  }
  body.was_molten = body.survey.molten > 0;
  body.survey = survey;
  warn_if_crushed(context, state, body);
}

/// Returns how many steps its bonds would last at this rate of change.
double renew_liquid(Context& context, State& state, BodyState& body, const Block& block) {
  constexpr double most_strain = 0.15;
  const double strain = std::max(std::sqrt(body.survey.most_stretch) - 1,
                                 1 - std::sqrt(std::max(body.survey.least_stretch, 0.0f)));
  if (body.given->surface == Surface::mesh) settle_skin(context, state, body);
  bond_again(context, state, body);
  body.has_melted = true;
  forget_contacts(state);
  return strain > 0 ? block.count * most_strain / strain : block_steps;
}

void review(Context& context, State& state, const Block& block) {
  const double closing_before = block.count > 0 ? closing_speed(state) : 0;
  double liquid_steps = block_steps;
  for (BodyState& body : state.bodies) survey_body(context, state, body, block);
  for (BodyState& body : state.bodies) {
    follow_with_frame(context, state, body);
    if (body.was_molten || body.survey.molten > 0)
      liquid_steps = std::min(liquid_steps, renew_liquid(context, state, body, block));
  }
  state.liquid_steps = static_cast<int>(std::max(liquid_steps, 4.0));
  // The searches were planned for the speeds before the block.
  state.contacts.pair_travel +=
      std::max(closing_speed(state) - closing_before, 0.0) * block.dt * block.count;
  state.contacts.wall_travel = INFINITY;
  note_frames(context, state, state.time);
}

void make_due_cuts(Context& context, State& state) {
  for (BodyState& body : state.bodies) {
    while (!body.cuts.empty() && body.cuts.back().time <= state.time) {
      const Cut cut = body.cuts.back();
      body.cuts.pop_back();
      const std::uint64_t dropped = body.survey.counters.dropped_ends;
      break_through(context, state, body, cut);
      review(context, state, {state.time});
      if (body.survey.counters.dropped_ends == dropped) {
        context.warn(fmt::format("{}: its cut at {:g} s misses it",
                                 describe_body(state.world, body.number), cut.time));
      }
    }
  }
}

double next_cut_time(const State& state) {
  double time = INFINITY;
  for (const BodyState& body : state.bodies) {
    if (!body.cuts.empty()) time = std::min(time, body.cuts.back().time);
  }
  return time;
}

/// Returns how many it took: one or none.
int take_implicit_step(Context& context, State& state, double dt) {
  const bool is_short =
      std::ranges::all_of(state.bodies, [&](const auto& body) { return dt <= stable_step(body); });
  const bool is_taken = try_implicit_step(context, state, dt, is_short);
  state.trusted_step = is_taken ? 1.25 * state.trusted_step : dt / 2;
  return is_taken ? 1 : 0;
}

void take_block(Context& context, State& state, double stop) {
  const double left = stop - state.time;
  const double steps = std::max(std::ceil(left / time_step(state) - 1e-6), 1.0);
  Block block{state.time, left / steps};
  if (state.world.integrator == Integrator::implicit) {
    block.count = take_implicit_step(context, state, block.dt);
    if (block.count == 0) return;
  } else {
    block.count = static_cast<int>(std::min<double>(steps, steps_until_survey(state, block.dt)));
    take_explicit_steps(context, state, block.dt, block.count);
  }
  state.time = block.count == steps ? stop : block.start + block.count * block.dt;
  state.steps += block.count;
  for (BodyState& body : state.bodies)
    conduct_heat(context, state, body, {block.start, state.time});
  review(context, state, block);
  make_due_cuts(context, state);
}

}  // namespace

void take_stock(Context& context, State& state) {
  forget_contacts(state);
  review(context, state, {state.time});
  make_due_cuts(context, state);
}

void advance(Context& context, State& state, double until) {
  const double from = state.time;
  try {
    while (state.time < until) {
      take_block(context, state, std::min(until, next_cut_time(state)));
      context.report_progress("simulating", (state.time - from) / (until - from));
    }
  } catch (const Cancelled&) {
    finish_kick(context, state);
    throw;
  }
  finish_kick(context, state);
}

}  // namespace trilume::softbody
