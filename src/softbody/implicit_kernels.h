#pragma once

// Backward Euler, solved for the velocities at the end of the step. Residuals are accelerations,
// and products of vectors are weighted by mass.

#include <cfloat>

#include "core/kernel.h"
#include "softbody/bond_force.h"
#include "softbody/surroundings.h"
#include "softbody/tangent.h"

namespace trilume {
namespace softbody {

/// A contact that keeps its normal through the step: a spring, which also sticks until it slides.
struct Press {
  static constexpr std::uint32_t wall = UINT32_MAX;

  /// The other point, or `wall`.
  std::uint32_t other;
  Vec3f normal;
  float stiffness;
  float push;
  Vec3f slide;
  /// The force of friction for each unit of `slide`.
  float grip;

  TRILUME_INLINE Press(std::uint32_t with, Vec3f direction, float gap, Vec3f move, float spring,
                       float friction)
      : other(with), normal(direction), stiffness(spring) {
    const float parting = fused_dot(move, normal);
    push = -stiffness * minimum(gap + parting, 0.0f);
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
  /// Of one cell.
  double mass;

  template <class Visit>
  TRILUME_INLINE void visit_presses(Index i, const Visit& visit) const {
    const Vec3f v = after.v[i].value;
    const float wall_stiffness =
        10 *
        (body.elasticity.wave_modulus() / (body.spacing * body.spacing) + body.density / (dt * dt));
    const auto offer = [&](const Press& press) {
      if (press.push > 0) visit(press);
    };
    around.visit_walls(body, i, before.u[i].value,
                       [&](Vec3f normal, float gap, Finish finish, bool /*is_ground*/) {
                         offer({Press::wall, normal, maximum(gap, -0.1f * body.spacing),
                                (v + around.frame_velocity) * dt, wall_stiffness, finish.friction});
                       });
    around.pairs.visit_touches(around.first + i, pair_margin, [&](const Touch& touch) {
      const Vec3f move = (v - all_velocities[touch.other].value + touch.frame_velocity) * dt;
      offer({touch.other, touch.normal, touch.gap, move, touch.stiffness, touch.friction});
    });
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

/// Sums of squares, but for the last two.
struct Balance {
  double residual = 0;
  /// Of gravity, forces and inertia.
  double load = 0;
  /// What rounding the displacements would give.
  double noise = 0;
  /// The residual along the last change.
  double along = 0;
  /// Round the velocities in the world.
  Box3f velocities;
};

struct FindResidual {
  using Value = Balance;
  static constexpr Index grain = 256;
  Trial trial;
  Span<const Field> change;
  /// With each point's mass.
  Span<Field> residual;

  TRILUME_HD Value operator()(Index i) const {
    const BodyView& body = trial.body;
    Vec3f force = bond_force<true>(body, trial.after, i);
    trial.visit_presses(i, [&](const Press& press) { force += press.force(); });
    const Vec3f v = trial.after.v[i].value;
    const Vec3f moving = v + trial.around.frame_velocity;
    const Vec3f outside = trial.around.acceleration(body, i);
    const Vec3f inertia = (v - trial.before.v[i].value) / trial.dt + moving * trial.around.drag;
    const Vec3f r = trial.free_part(i, fused_add(outside - inertia, force, 1 / body.density));

    const double mass = trial.mass * body.rest[i].fill;
    residual[i] = {r, static_cast<float>(mass)};
    const double rate =
        double{body.elasticity.wave_modulus()} / body.density / body.spacing / body.spacing;
    const double noise = FLT_EPSILON * (4 * rate * length(trial.after.u[i].value) +
                                        (4 * rate * trial.dt + 1 / trial.dt) * length(moving));
    const auto product = [&](Vec3f a, Vec3f b) {
      return mass * dot(cast<double>(a), cast<double>(b));
    };
    return {product(r, r),
            product(outside, outside) + product(inertia, trial.free_part(i, inertia)),
            mass * noise * noise,
            product(r, change[i].value),
            {moving, moving}};
  }
  TRILUME_HD static Value combine(const Value& a, const Value& b) {
    return {a.residual + b.residual, a.load + b.load, a.noise + b.noise, a.along + b.along,
            merged(a.velocities, b.velocities)};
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
TRILUME_KERNEL(softbody::FindStressChange);
TRILUME_REDUCTION(softbody::Respond);
TRILUME_REDUCTION(softbody::Descend);
TRILUME_KERNEL(softbody::TurnDirection);

}  // namespace trilume
