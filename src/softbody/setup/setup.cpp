#include "softbody/setup/setup.h"

#include <algorithm>
#include <numbers>

#include "core/context_state.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "core/text.h"
#include "softbody/contact/contact.h"
#include "softbody/setup/checks.h"
#include "softbody/setup/fill.h"
#include "softbody/setup/setup_kernels.h"
#include "softbody/solver/solver.h"
#include "softbody/solver/sums.h"

namespace trilume::softbody {
namespace {

double free_bytes(Context& context) {
  std::size_t limit = context.state().pool->limit();
  if (context.device().is_cuda()) {
    for (const DeviceInfo& info : list_devices().devices) {
      if (info.device == context.device()) limit = std::min(limit, info.memory_bytes);
    }
  }
  return static_cast<double>(limit - std::min(limit, context.memory_usage().current_bytes));
}

/// The estimate has room for what a step and its searches allocate.
double bytes_per_point(const World& world, const Body& body) {
  const double integrator = world.integrator == Integrator::implicit ? 132
                            : world.integrator == Integrator::rk4    ? 36
                                                                     : 0;
  return 380 + integrator + (flows(body.material) ? 40 : 0) + (melts(body.material) ? 180 : 0) +
         (world.obstacles.empty() ? 0 : 64);
}

/// `bytes` is the memory that is still free, from which this body's share is taken.
Filling fill_body(Context& context, const World& world, int number, const Solid& solid,
                  double& bytes) {
  const Body& body = world.bodies[number];
  const double each = bytes_per_point(world, body);
  const double finest = finest_spacing(context, solid, bytes, each);
  if (body.spacing < finest) {
    throw BodyError(
        world, number, "spacing", 0,
        fmt::format("spacing {:g} gives more points, in a mesh that is {:.3g} across, than fit in "
                    "the {} that are free; {:g} would fit",
                    body.spacing, max_component(solid.bounds.size()),
                    describe_bytes(static_cast<std::size_t>(bytes)), two_digits(1.06 * finest)));
  }
  Filling filling = fill(context, solid, body.spacing);
  bytes = std::max(bytes - each * static_cast<double>(filling.rest.size()), 0.0);
  if (!filling.rest.empty()) return filling;
  const Vec3d size = solid.bounds.size();
  if (const std::optional<double> finer = spacing_with_points(context, solid, body.spacing)) {
    throw BodyError(
        world, number, "spacing", 0,
        fmt::format("spacing {:g} gives no points in a mesh that is {:.3g} by {:.3g} by "
                    "{:.3g}; {:g} would",
                    body.spacing, size.x, size.y, size.z, *finer));
  }
  throw BodyError(world, number, "mesh", 0,
                  "its mesh encloses no volume to fill with points; a sheet needs a thickness");
}

struct MassProperties {
  double mass;
  Vec3d center;
};

MassProperties weigh(Context& context, State& state, const BodyState& body, const Box3d& box) {
  const WeighBox::Value sum = sum_in_order(
      context, body.count, WeighBox{part_of(body, state.rest), relative_to(box, body.home)});
  return {sum.fill * body.cell_volume() * body.material().density, sum.moment / sum.fill};
}

/// Weighs the points in the box of a pin or a force, and refuses a box that has none.
MassProperties weigh_item(Context& context, State& state, const BodyState& body, const Box3d& box,
                          const char* field, std::size_t item, const Box3d& bounds) {
  const MassProperties weight = weigh(context, state, body, box);
  if (weight.mass > 0) return weight;
  const auto describe = [&](Vec3d place) {
    const double unit = std::pow(10.0, std::floor(std::log10(body.given->spacing)) - 2);
    const auto tidy = [&](double x) { return std::round(x / unit) * unit + 0.0; };
    return fmt::format("({:.12g}, {:.12g}, {:.12g})", tidy(place.x), tidy(place.y), tidy(place.z));
  };
  throw BodyError(state.world, body.number, field, static_cast<int>(item),
                  fmt::format("the box of {}[{}] holds no point; the mesh reaches from {} to {}, "
                              "and its points lie about {:g} inside it",
                              field, item, describe(bounds.min), describe(bounds.max),
                              body.given->spacing / 2));
}

void start_points(Context& context, State& state, BodyState& body, const Box3d& bounds) {
  const Body& given = *body.given;
  std::vector<PinBox> boxes;
  for (const Pin& pin : given.pins) {
    const MassProperties held =
        weigh_item(context, state, body, pin.box, "pins", boxes.size(), bounds);
    body.pins.emplace_back(pin, pin.center ? *pin.center - body.home : held.center);
    const auto is_free = [&](int axis) { return pin.axes[axis] ? 0.0f : 1.0f; };
    boxes.push_back({relative_to(pin.box, body.home), {is_free(0), is_free(1), is_free(2)}});
  }
  for (const Force& force : given.forces) {
    body.loaded_masses.push_back(
        weigh_item(context, state, body, force.box, "forces", body.loaded_masses.size(), bounds)
            .mass);
  }
  const Buffer<PinBox> pins = to_device(context, boxes);
  for_each(context, body.count,
           StartPoints{state.view(body), part_of(body, state.now()),
                       static_cast<std::uint16_t>(body.number), pins,
                       weigh(context, state, body, everywhere).center, given.velocity,
                       given.spin * (std::numbers::pi / 180)});
}

void set_up_body(Context& context, State& state, BodyState& body, const Solid& solid) {
  start_points(context, state, body, solid.bounds);
  body.moments = Buffer<Moment>(context, body.count);
  make_bonds(context, state, body, solid.scene, solid.sign);
  for (Buffer<Field>& row : body.point_stresses) row = Buffer<Field>(context, body.count);
  if (flows(body.material())) {
    body.plastic = Buffer<PlasticState>(context, body.count);
    fill_fields(context, body.plastic.view(), 0);
  }
  if (melts(body.material()) || has_heat_sources(state.world))
    set_temperatures(context, state, body, {});
  body.cuts = body.given->cuts;
  std::ranges::stable_sort(body.cuts, std::greater{}, &Cut::time);
}

void allocate_points(Context& context, State& state, Index count) {
  require(count < Index{1} << 31, "Simulation: the bodies have {} points, and 2^31 is the limit",
          count);
  state.rest = Buffer<Rest>(context, count);
  state.start = Buffer<Start>(context, count);
  state.traits = Buffer<Traits>(context, count);
  for (Buffer<Field>& field : state.u) field = Buffer<Field>(context, count);
  for (Buffer<Field>& field : state.v) field = Buffer<Field>(context, count);
  state.counters = to_device(context, std::vector<Counters>(state.bodies.size()));
}

template <class T>
void require_finite(Context& context, View<const T> rows, std::string_view name) {
  constexpr Index width = std::is_same_v<T, Vec3f> ? 3 : 1;
  const Span<const float> values(reinterpret_cast<const float*>(rows.data()), rows.size() * width);
  const Index place = reduce(context, values.size(), FirstNotFinite{{}, values}).item;
  require(place >= values.size(), "set_points: row {} of {} is not finite", place / width, name);
}

}  // namespace

void set_up(Context& context, State& state) {
  const World& world = state.world;
  std::vector<Solid> solids;
  std::vector<Filling> fillings;
  double bytes = free_bytes(context);
  Index count = 0;
  for (int number = 0; number < std::ssize(world.bodies); ++number) {
    const Solid& solid = solids.emplace_back(context, world.bodies[number].mesh);
    fillings.push_back(fill_body(context, world, number, solid, bytes));
    state.bodies.push_back({.given = &world.bodies[number],
                            .number = number,
                            .first = count,
                            .count = fillings.back().rest.size(),
                            .home = solid.bounds.center()});
    count += state.bodies.back().count;
  }
  allocate_points(context, state, count);
  for (BodyState& body : state.bodies) {
    Filling& filling = fillings[body.number];
    copy(context, filling.rest, state.rest.view().subview(body.first, body.count));
    copy(context, filling.start, state.start.view().subview(body.first, body.count));
    filling = {.lost = filling.lost};
    set_up_body(context, state, body, solids[body.number]);
    warn_if_thin(context, state, body, filling.lost);
  }
  set_up_obstacles(context, state);
  for (BodyState& body : state.bodies) warn_if_overlapping(context, state, body);
  refresh_statistics(context, state);
  warn_if_merged(context, state, solids);
  state.first_step = automatic_step(state);
  warn_about_steps(context, state);
  context.report_progress("sampling", 1);
}

void set_points(Context& context, State& state, BodyState& body, const PointValues& values) {
  const RowCheck rows{context, "set_points", "the body", body.count};
  const auto check = [&](auto array, std::string_view name) {
    rows.require_all_or_none(array, name);
    require_finite(context, array, name);
  };
  check(values.displacement, "displacement");
  check(values.velocity, "velocity");
  check(values.temperature, "temperature");

  body.frame = {state.time, values.displacement.empty() ? body.frame.at(state.time) : Vec3d{},
                values.velocity.empty() ? body.frame.velocity : Vec3d{}};
  for_each(context, body.count,
           SetMotion{state.view(body), part_of(body, state.now()), values.displacement,
                     values.velocity});
  if (!values.temperature.empty()) set_temperatures(context, state, body, values.temperature);
  refresh_statistics(context, state);
}

}  // namespace trilume::softbody
