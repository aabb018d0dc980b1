#include "softbody/readouts.h"

#include "softbody/readouts_kernels.h"
#include "softbody/setup/setup.h"
#include "softbody/solver/boundary_schedule.h"
#include "softbody/solver/solver.h"
#include "softbody/solver/step_kernels.h"
#include "softbody/solver/sums.h"

namespace trilume::softbody {
namespace {

/// Returns the force from each point's bonds, per unit of its volume.
Buffer<Vec3f> bond_forces(Context& context, const BodyView& body, const Motion& motion) {
  Buffer<Vec3f> forces(context, body.size());
  find_stress(context, body, motion.u);
  for_each(context, body.size(), FindForce{body, motion, forces});
  return forces;
}

Span<Symmetric> as_tensors(Buffer<Symmetric3f>& values) {
  static_assert(sizeof(Symmetric) == sizeof(Symmetric3f));
  return {reinterpret_cast<Symmetric*>(values.data()), values.size()};
}

}  // namespace

Points place_points(Context& context, State& state, const BodyState& body) {
  Points points{.origin = body.given->mesh->origin,
                .position = Buffer<Vec3f>(context, body.count),
                .volume = Buffer<float>(context, body.count)};
  for_each(context, body.count,
           FindPlaces{part_of(body, state.rest), part_of(body, state.now()).u,
                      body.origin_at(state.time) - points.origin, body.cell_volume(),
                      points.position, points.volume});
  return points;
}

Points describe_points(Context& context, State& state, BodyState& body) {
  const BodyView view = state.view(body);
  const Motion motion = part_of(body, state.now());
  Points points = place_points(context, state, body);
  points.force = bond_forces(context, view, motion);
  for (auto* array : {&points.rest, &points.velocity}) *array = {context, body.count};
  for (auto* array : {&points.strain, &points.stress}) *array = {context, body.count};
  for (auto* array : {&points.von_mises, &points.plastic_strain, &points.temperature})
    *array = {context, body.count};
  for_each(context, body.count,
           DescribePoints{view, motion, body.home - points.origin, body.frame.velocity,
                          melts(body.material()), body.temperatures,
                          static_cast<float>(body.given->temperature), points.volume, points.rest,
                          points.velocity, points.force, as_tensors(points.strain),
                          as_tensors(points.stress), points.von_mises, points.plastic_strain,
                          points.temperature});
  find_pieces(context, body);
  points.piece = to_device(context, body.pieces);
  return points;
}

Measures measure(Context& context, State& state, BodyState& body) {
  const BodyView view = state.view(body);
  const Motion motion = part_of(body, state.now());
  find_stress(context, view, motion.u);
  const SumPoints::Value sum = sum_in_order(context, body.count, SumPoints{view, motion});
  find_pieces(context, body);

  const double cell_mass = body.cell_volume() * body.material().density;
  const Vec3d center = sum.place / sum.fill;
  const Vec3d frame = body.frame.velocity;
  return {.volume = sum.fill * body.cell_volume(),
          .mass = sum.fill * cell_mass,
          .center_of_mass = body.origin_at(state.time) + center,
          .momentum = (sum.velocity + frame * sum.fill) * cell_mass,
          .angular_momentum = (sum.angular - cross(center, sum.velocity)) * cell_mass,
          .kinetic_energy = 0.5 * cell_mass *
                            (sum.squared_speed + dot(frame, sum.velocity * 2 + frame * sum.fill)),
          .elastic_energy = sum.energy * body.cell_volume(),
          .bounds = body.bounds_at(state.time),
          .pieces = body.piece_count,
          .broken_bonds = static_cast<Index>(body.stats.counters.broken_ends / 2),
          .molten_points = body.stats.molten};
}

Reaction find_reaction(Context& context, State& state, BodyState& body, int pin) {
  const BodyView view = state.view(body);
  const Motion motion = part_of(body, state.now());
  const Buffer<Vec3f> forces = bond_forces(context, view, motion);
  const Interval now{state.time, state.time};
  const BoundarySchedule schedule(context, state, {{now, now}});
  const Wrench sum =
      sum_in_order(context, body.count,
                   SumReaction{view, schedule.conditions(state, body, 0), motion.u, forces, pin,
                               body.pins[pin].center_at(state.time) - body.frame.at(state.time)});
  return {sum.force * body.cell_volume(), sum.torque * body.cell_volume()};
}

}  // namespace trilume::softbody
