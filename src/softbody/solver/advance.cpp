// Time advances in blocks of steps, which the device takes without the host. After each block the
// host gathers every body's `StepStatistics`, and acts on them.

#include <algorithm>

#include <fmt/format.h>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "softbody/contact/contact.h"
#include "softbody/setup/checks.h"
#include "softbody/setup/setup.h"
#include "softbody/solver/solver.h"
#include "softbody/surface/surface.h"

namespace trilume::softbody {
namespace {

/// The steps that have just been taken. There may be none.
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

/// Returns the middle of a range along each axis where it lies to one side of zero, and zero along
/// the others. Points that a pin holds still keep zero in the range, and so stay exactly where they
/// are.
Vec3f drift_of(const Box3f& range) {
  Vec3f middle = range.center();
  for (int axis = 0; axis < 3; ++axis) {
    if (range.min[axis] <= 0 && range.max[axis] >= 0) middle.set(axis, 0);
  }
  return middle;
}

/// Moves the body's common displacement and velocity out of its points and into its frame.
void follow_with_frame(Context& context, State& state, BodyState& body) {
  StepStatistics& stats = body.stats;
  const Vec3f offset = drift_of(stats.u);
  const Vec3f velocity = drift_of(stats.v);
  if (offset == Vec3f{} && velocity == Vec3f{}) return;
  for_each(context, body.count, ShiftFrame{part_of(body, state.now()), offset, velocity});
  body.frame = {state.time, body.frame.at(state.time) + cast<double>(offset),
                body.frame.velocity + cast<double>(velocity)};
  stats.u = {stats.u.min - offset, stats.u.max - offset};
  stats.places = {stats.places.min - offset, stats.places.max - offset};
  stats.v = {stats.v.min - velocity, stats.v.max - velocity};
}

void gather_statistics(Context& context, State& state, BodyState& body, const Block& block) {
  const PairsView pairs = block.count > 0 ? pairs_at(state, state.now(), state.time) : PairsView{};
  const StepStatistics stats =
      reduce(context, body.count,
             GatherStatistics{state.view(body), part_of(body, state.now()), pairs, body.first});
  if (const std::uint64_t fault = stats.counters.first_divergence; fault != UINT64_MAX) {
    diverge(context, state, body, static_cast<Index>(fault & UINT32_MAX),
            block.start + static_cast<double>(fault >> 32) * block.dt);
  }
  if (stats.first_diverged != UINT32_MAX)
    diverge(context, state, body, stats.first_diverged, state.time);
  if (stats.counters.broken_ends != body.stats.counters.broken_ends) {
    ++body.bonds_version;
    invalidate_contacts(state);
  }
  body.was_molten = body.stats.molten > 0;
  body.stats = stats;
  warn_if_crushed(context, state, body);
}

/// Bonds a molten body again, and returns how many steps its bonds would last at this strain rate.
double rebond_liquid(Context& context, State& state, BodyState& body, const Block& block) {
  constexpr double most_strain = 0.15;
  const double strain = std::max(std::sqrt(body.stats.most_stretch) - 1,
                                 1 - std::sqrt(std::max(body.stats.least_stretch, 0.0f)));
  if (body.given->surface == Surface::mesh) reset_skin(context, state, body);
  bond_again(context, state, body);
  body.has_melted = true;
  invalidate_contacts(state);
  return strain > 0 ? block.count * most_strain / strain : block_steps;
}

void end_block(Context& context, State& state, const Block& block) {
  const double closing_before = block.count > 0 ? closing_speed(state) : 0;
  double liquid_steps = block_steps;
  for (BodyState& body : state.bodies) gather_statistics(context, state, body, block);
  for (BodyState& body : state.bodies) {
    follow_with_frame(context, state, body);
    if (body.was_molten || body.stats.molten > 0)
      liquid_steps = std::min(liquid_steps, rebond_liquid(context, state, body, block));
  }
  state.liquid_steps = static_cast<int>(std::max(liquid_steps, 4.0));
  // The Verlet lists were planned for the speeds before the block.
  state.contacts.pair_travel +=
      std::max(closing_speed(state) - closing_before, 0.0) * block.dt * block.count;
  state.contacts.wall_travel = INFINITY;
  upload_contact_bodies(context, state, state.time);
}

void make_due_cuts(Context& context, State& state) {
  for (BodyState& body : state.bodies) {
    while (!body.cuts.empty() && body.cuts.back().time <= state.time) {
      const Cut cut = body.cuts.back();
      body.cuts.pop_back();
      const std::uint64_t dropped = body.stats.counters.broken_ends;
      break_through(context, state, body, cut);
      end_block(context, state, {state.time});
      if (body.stats.counters.broken_ends == dropped) {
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

/// Returns how many steps it took, which is one or none.
int take_implicit_step(Context& context, State& state, double dt) {
  const bool is_short =
      std::ranges::all_of(state.bodies, [&](const auto& body) { return dt <= cfl_step(body); });
  const bool is_taken = try_implicit_step(context, state, dt, is_short);
  state.implicit_step_limit = is_taken ? 1.25 * state.implicit_step_limit : dt / 2;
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
    block.count = static_cast<int>(std::min<double>(steps, steps_in_block(state, block.dt)));
    take_explicit_steps(context, state, block.dt, block.count);
  }
  state.time = block.count == steps ? stop : block.start + block.count * block.dt;
  state.steps += block.count;
  for (BodyState& body : state.bodies)
    conduct_heat(context, state, body, {block.start, state.time});
  end_block(context, state, block);
  make_due_cuts(context, state);
}

}  // namespace

void refresh_statistics(Context& context, State& state) {
  invalidate_contacts(state);
  end_block(context, state, {state.time});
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
