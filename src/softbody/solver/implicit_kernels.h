#pragma once

// Backward Euler, solved for the velocities at the end of the step. Residuals are accelerations,
// and products of vectors are weighted by mass.

#include <cfloat>

#include "core/parallel/kernel.h"
#include "softbody/solver/bond_force.h"
#include "softbody/solver/rigid.h"
#include "softbody/solver/surroundings.h"
#include "softbody/solver/tangent.h"

namespace trilume {
namespace softbody {

/// A contact that keeps its normal through the step: a spring, which also sticks until it slides.
struct Press {
  static constexpr std::uint32_t wall = UINT32_MAX;

  /// The other point, or `wall`.
  std::uint32_t other;
  Vec3f normal;
  float stiffness;
  float gap;
  float push;
  Vec3f slide;
  /// The force of friction for each unit of `slide`.
  float grip;

  TRILUME_INLINE Press(std::uint32_t with, Vec3f direction, float first_gap, Vec3f move,
                       float spring, float friction)
      : other(with), normal(direction), stiffness(spring) {
    const float parting = fused_dot(move, normal);
    gap = first_gap + parting;
    push = -stiffness * minimum(gap, 0.0f);
    slide = fused_add(move, normal, -parting);
    const float size = length(slide);
    grip = friction * push < stiffness * size ? friction * push / size
                                              : (friction > 0 ? stiffness : 0);
  }

  TRILUME_INLINE Vec3f force() const { return normal * push - slide * grip; }

  /// What a further move takes from the force.
  TRILUME_INLINE Vec3f resistance(Vec3f move) const {
    const float parting = fused_dot(move, normal);
    Vec3f along = fused_add(move, normal, -parting);
    if (grip < stiffness) {
      const Vec3f way = normalized(slide);
      along = fused_add(along, way, -0.9f * fused_dot(way, along));
    }
    return normal * (stiffness * parting) + along * grip;
  }
};

/// A body on its way through a step.
struct Trial {
  BodyView body;
  Surroundings around;
  Motion before;
  Motion after;
  /// Of all bodies, at the end of the step.
  Span<const Field> all_velocities;
  float dt;
  float pair_margin;
  /// For each body, the deepest overlap that its strain could account for. To undo any more in one
  /// step would throw it off.
  Span<const float> most_overlaps;
  /// In spacings: contacts with a gap below this resist a move.
  float grasp;
  /// Of one cell.
  double mass;

  template <class Visit>
  TRILUME_INLINE void visit_presses(Index i, const Visit& visit) const {
    const Vec3f v = after.v[i].value;
    const float wall_stiffness =
        10 *
        (body.elasticity.wave_modulus() / (body.spacing * body.spacing) + body.density / (dt * dt));
    const std::uint16_t number = body.traits[i].body;
    const auto offer = [&](const Press& press) {
      if (press.gap < grasp * body.spacing) visit(press);
    };
    around.visit_walls(body, i, before.u[i].value,
                       [&](Vec3f normal, float gap, Finish finish, bool /*is_ground*/) {
                         offer({Press::wall, normal, maximum(gap, -most_overlaps[number]),
                                (v + around.frame_velocity) * dt, wall_stiffness, finish.friction});
                       });
    around.pairs.visit_touches(around.first + i, pair_margin, [&](const Touch& touch) {
      const Vec3f move = (v - all_velocities[touch.other].value + touch.frame_velocity) * dt;
      const float most =
          maximum(most_overlaps[number], most_overlaps[around.pairs.traits[touch.other].body]);
      offer({touch.other, touch.normal, maximum(touch.gap, -most), move, touch.stiffness,
             touch.friction});
    });
  }

  TRILUME_INLINE Vec3d place(Index i) const {
    return cast<double>(body.rest[i].position) + cast<double>(after.u[i].value);
  }

  /// Zero along the axes that a pin holds.
  TRILUME_INLINE Vec3f free_part(Index i, Vec3f vector) const {
    const PinPose* pin = around.pin_of(body, i);
    return pin == nullptr ? vector : Surroundings::by_axis(*pin, {}, vector);
  }
};

/// Adds to the velocities, and finds the displacements that go with them.
struct MoveTrial {
  Motion before;
  Motion after;
  Span<const Field> change;
  float share;
  float dt;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f v = fused_add(after.v[i].value, change[i].value, share);
    after.v[i].value = v;
    after.u[i] = {fused_add(before.u[i].value, v, dt), before.u[i].extra};
  }
};

/// The change of velocity that brings each pinned point to its pin, and the largest such move.
struct FindPinLag {
  using Value = float;
  Trial trial;
  Span<Field> lag;

  TRILUME_HD Value operator()(Index i) const {
    Vec3f change{};
    if (const PinPose* pin = trial.around.pin_of(trial.body, i)) {
      const Vec3f way = Surroundings::way_to(*pin, trial.body, i, trial.before.u[i].value);
      change = Surroundings::by_axis(*pin, way / trial.dt - trial.after.v[i].value, {});
    }
    lag[i] = {change, 0};
    return length(change) * trial.dt / trial.body.spacing;
  }
  TRILUME_HD static Value combine(Value a, Value b) { return maximum(a, b); }
};

/// Sums of squares, and a box.
struct Scales {
  /// Of gravity, forces and inertia.
  double load = 0;
  /// What rounding the displacements would give, and what rounding the velocities would.
  double noise = 0;
  double inertial_noise = 0;
  /// In the world.
  Box3f velocities;
};

struct FindResidual {
  using Value = Scales;
  static constexpr Index grain = 256;
  Trial trial;
  /// With each point's mass.
  Span<Field> residual;
  /// The part of it that is not from bonds.
  Span<Field> outer;

  TRILUME_HD Value operator()(Index i) const {
    return finish(i, bond_force<true>(trial.body, trial.after, i));
  }

  TRILUME_INLINE Value finish(Index i, Vec3f from_bonds) const {
    const BodyView& body = trial.body;
    Vec3f contact{};
    trial.visit_presses(i, [&](const Press& press) { contact += press.force(); });
    const Vec3f v = trial.after.v[i].value;
    const Vec3f moving = v + trial.around.frame_velocity;
    const Vec3f outside = trial.around.acceleration(body, i);
    const Vec3f inertia = (v - trial.before.v[i].value) / trial.dt + moving * trial.around.drag;
    const double mass = trial.mass * body.rest[i].fill;
    outer[i] = {fused_add(outside - inertia, contact, 1 / body.density), 0};
    residual[i] = {trial.free_part(i, fused_add(outer[i].value, from_bonds, 1 / body.density)),
                   static_cast<float>(mass)};

    const double rate =
        double{body.elasticity.wave_modulus()} / body.density / body.spacing / body.spacing;
    const double noise =
        4 * FLT_EPSILON * rate * (length(trial.after.u[i].value) + trial.dt * length(v));
    const double inertial_noise = 4 * FLT_EPSILON * length(moving) / trial.dt;
    const Vec3d free_inertia = cast<double>(trial.free_part(i, inertia));
    return {mass * (dot(cast<double>(outside), cast<double>(outside)) +
                    dot(free_inertia, free_inertia)),
            mass * noise * noise,
            mass * inertial_noise * inertial_noise,
            {moving, moving}};
  }
  TRILUME_HD static Value combine(const Value& a, const Value& b) {
    return {a.load + b.load, a.noise + b.noise, a.inertial_noise + b.inertial_noise,
            merged(a.velocities, b.velocities)};
  }
};

struct SumRigid {
  using Value = RigidSums;
  Trial trial;
  Span<const Field> residual;
  Span<const Field> outer;

  TRILUME_HD Value operator()(Index i) const {
    const PinPose* pin = trial.around.pin_of(trial.body, i);
    return RigidSums::of_point(residual[i].extra, trial.place(i), cast<double>(residual[i].value),
                               cast<double>(outer[i].value), pin == nullptr ? 0 : pin->axes);
  }
  TRILUME_HD static Value combine(const Value& a, const Value& b) { return a + b; }
};

/// Sums the squares of what is left, and its product with the last change.
struct RemoveRigid {
  struct Value {
    double residual = 0;
    double along = 0;
  };
  Trial trial;
  RigidField error;
  Span<const Field> change;
  Span<Field> residual;

  TRILUME_HD Value operator()(Index i) const {
    const Vec3d r = cast<double>(residual[i].value) - error.at(trial.place(i));
    residual[i].value = cast<float>(r);
    const double mass = residual[i].extra;
    return {mass * dot(r, r), mass * dot(r, cast<double>(change[i].value))};
  }
  TRILUME_HD static Value combine(Value a, Value b) {
    return {a.residual + b.residual, a.along + b.along};
  }
};

/// `FindStress` for a small change of the displacements.
struct FindStressChange {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  BodyView body;
  Span<const Tangent> tangents;
  Span<Field> direction;

  TRILUME_HD void operator()(Index i) const { finish(i, {body.gradient(i, direction)}); }

  TRILUME_INLINE void finish(Index i, const Fit& fit) const {
    const Mat3& dh = fit.gradient;
    const Mat3 change = body.plastic.empty() ? body.elasticity.stress_change(tangents[i].h, dh)
                                             : tangents[i].stress_change(dh);
    const Moment moment = body.moments[i];
    Message message = body.message(i);
    message.q = change * (moment.inverse.full() * moment.trust) - dh * message.k;
    body.send(i, message);
  }
};

/// What a change of the velocities takes from the residual, and the product of the two.
struct Respond {
  using Value = double;
  static constexpr Index grain = 256;
  Trial trial;
  /// Of all bodies.
  Span<const Field> direction;
  Span<Field> response;

  TRILUME_INLINE Span<const Field> own_direction() const {
    return {direction.data() + trial.around.first, trial.body.size()};
  }

  TRILUME_HD Value operator()(Index i) const {
    return finish(i, bond_force_change(trial.body, trial.after, own_direction(), trial.dt, i));
  }

  TRILUME_INLINE Value finish(Index i, Vec3f force) const {
    const BodyView& body = trial.body;
    const Vec3f own = own_direction()[i].value;
    trial.visit_presses(i, [&](const Press& press) {
      force +=
          -press.resistance(press.other == Press::wall ? own : own - direction[press.other].value);
    });
    const Vec3f result = trial.free_part(
        i, fused_add(own * (1 / trial.dt + trial.around.drag), force, -trial.dt / body.density));
    response[i] = {result, 0};
    return trial.mass * body.rest[i].fill * dot(cast<double>(own), cast<double>(result));
  }
  TRILUME_HD static Value combine(Value a, Value b) { return a + b; }
};

/// Goes along the direction, and sums the squares of the residual there.
struct Descend {
  using Value = double;
  Span<const Field> direction;
  Span<const Field> response;
  float distance;
  Span<Field> change;
  Span<Field> residual;

  TRILUME_HD Value operator()(Index i) const {
    change[i].value = fused_add(change[i].value, direction[i].value, distance);
    const Vec3f r = fused_add(residual[i].value, response[i].value, -distance);
    residual[i].value = r;
    return residual[i].extra * dot(cast<double>(r), cast<double>(r));
  }
  TRILUME_HD static Value combine(Value a, Value b) { return a + b; }
};

struct TurnDirection {
  Span<const Field> residual;
  float kept;
  Span<Field> direction;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f r = residual[i].value;
    direction[i] = {kept == 0 ? r : fused_add(r, direction[i].value, kept), 0};
  }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::MoveTrial);
TRILUME_REDUCTION(softbody::FindPinLag);
TRILUME_REDUCTION(softbody::FindResidual);
TRILUME_REDUCTION(softbody::SumRigid);
TRILUME_REDUCTION(softbody::RemoveRigid);
TRILUME_KERNEL(softbody::FindStressChange);
TRILUME_REDUCTION(softbody::Respond);
TRILUME_REDUCTION(softbody::Descend);
TRILUME_KERNEL(softbody::TurnDirection);

}  // namespace trilume
