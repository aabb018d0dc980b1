#pragma once

// Backward Euler, solved for the velocities v at the end of the step. The residual is an
// acceleration, and dot products are weighted by mass:
//
//   residual   r = f(u0 + dt v, v) / density + gravity - drag v - (v - v0) / dt
//   matrix     M = -dr/dv

#include <cfloat>

#include "core/parallel/kernel.h"
#include "softbody/solver/bond_force.h"
#include "softbody/solver/boundary_conditions.h"
#include "softbody/solver/rigid.h"

namespace trilume {
namespace softbody {

/// A penalty contact with Coulomb friction, which keeps its normal through the step. It is a spring
/// along the normal, and a tangential spring that sticks until it slides.
struct PenaltyContact {
  static constexpr std::uint32_t wall = UINT32_MAX;

  /// The other point, or `wall`.
  std::uint32_t other;
  Vec3f normal;
  float stiffness;
  float gap;
  float normal_force;
  /// The tangential movement during the step.
  Vec3f slide;
  /// The force of friction per unit of `slide`.
  float grip;

  TRILUME_INLINE PenaltyContact(std::uint32_t with, Vec3f direction, float first_gap, Vec3f move,
                                float spring, float friction)
      : other(with), normal(direction), stiffness(spring) {
    const float parting = fused_dot(move, normal);
    gap = first_gap + parting;
    normal_force = -stiffness * minimum(gap, 0.0f);
    slide = fused_add(move, normal, -parting);
    const float size = length(slide);
    grip = friction * normal_force < stiffness * size ? friction * normal_force / size
                                                      : (friction > 0 ? stiffness : 0);
  }

  TRILUME_INLINE Vec3f force() const { return normal * normal_force - slide * grip; }

  /// Applies the contact's stiffness matrix: returns what a further move takes from the force.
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

/// One body's part of a Newton iterate.
struct Iterate {
  BodyView body;
  BoundaryConditions boundary;
  Motion before;
  Motion after;
  /// The velocities of all bodies, at the end of the step.
  Span<const Field> all_velocities;
  float dt;
  float pair_margin;
  /// For each body, the deepest overlap that its strain could account for. To undo any more in one
  /// step would throw it off.
  Span<const float> most_overlaps;
  /// Contacts with a gap below this many spacings are active.
  float active_gap;
  /// The mass of one cell.
  double mass;

  template <class Visit>
  TRILUME_INLINE void visit_penalties(Index i, const Visit& visit) const {
    const Vec3f v = after.v[i].value;
    const float wall_stiffness =
        10 *
        (body.elasticity.wave_modulus() / (body.spacing * body.spacing) + body.density / (dt * dt));
    const std::uint16_t number = body.traits[i].body;
    const auto offer = [&](const PenaltyContact& penalty) {
      if (penalty.gap < active_gap * body.spacing) visit(penalty);
    };
    boundary.visit_walls(
        body, i, before.u[i].value,
        [&](Vec3f normal, float gap, WallProperties wall, bool /*is_ground*/) {
          offer({PenaltyContact::wall, normal, maximum(gap, -most_overlaps[number]),
                 (v + boundary.frame_velocity) * dt, wall_stiffness, wall.friction});
        });
    boundary.pairs.visit_contacts(boundary.first + i, pair_margin, [&](const Contact& contact) {
      const Vec3f move = (v - all_velocities[contact.other].value + contact.frame_velocity) * dt;
      const float most =
          maximum(most_overlaps[number], most_overlaps[boundary.pairs.traits[contact.other].body]);
      offer({contact.other, contact.normal, maximum(contact.gap, -most), move, contact.stiffness,
             contact.friction});
    });
  }

  TRILUME_INLINE Vec3d place(Index i) const {
    return cast<double>(body.rest[i].position) + cast<double>(after.u[i].value);
  }

  /// Returns the vector with zeros along the axes that a pin holds.
  TRILUME_INLINE Vec3f free_part(Index i, Vec3f vector) const {
    const PinPose* pin = boundary.pin_of(body, i);
    return pin == nullptr ? vector : BoundaryConditions::by_axis(*pin, {}, vector);
  }
};

/// Adds to the velocities, and finds the displacements that go with them.
struct MoveIterate {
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

/// Finds the change of velocity that brings each pinned point to its pin, and returns the largest
/// such move, in spacings.
struct FindPinLag {
  Iterate iterate;
  Span<Field> lag;

  TRILUME_HD float operator()(Index i) const {
    Vec3f change{};
    if (const PinPose* pin = iterate.boundary.pin_of(iterate.body, i)) {
      const Vec3f way =
          BoundaryConditions::way_to(*pin, iterate.body, i, iterate.before.u[i].value);
      change = BoundaryConditions::by_axis(*pin, way / iterate.dt - iterate.after.v[i].value, {});
    }
    lag[i] = {change, 0};
    return length(change) * iterate.dt / iterate.body.spacing;
  }
  TRILUME_HD static float combine(float a, float b) { return maximum(a, b); }
};

/// The squared norms against which convergence is judged.
struct ResidualScales {
  /// The norm of gravity, forces and inertia.
  double load = 0;
  /// The residuals that rounding the displacements, and rounding the velocities, would cause.
  double noise = 0;
  double inertial_noise = 0;
  /// A box round the velocities in the world's frame.
  Box3f velocities;
};

struct FindResidual {
  static constexpr Index grain = 256;
  Iterate iterate;
  /// `extra` receives each point's mass.
  Span<Field> residual;
  /// The part of the residual that is not from bonds.
  Span<Field> outer;

  TRILUME_HD ResidualScales operator()(Index i) const {
    return finish(i, bond_force<true>(iterate.body, iterate.after, i));
  }

  TRILUME_INLINE ResidualScales finish(Index i, Vec3f from_bonds) const {
    const BodyView& body = iterate.body;
    Vec3f contact{};
    iterate.visit_penalties(i, [&](const PenaltyContact& penalty) { contact += penalty.force(); });
    const Vec3f v = iterate.after.v[i].value;
    const Vec3f moving = v + iterate.boundary.frame_velocity;
    const Vec3f outside = iterate.boundary.acceleration(body, i);
    const Vec3f inertia =
        (v - iterate.before.v[i].value) / iterate.dt + moving * iterate.boundary.drag;
    const double mass = iterate.mass * body.rest[i].fill;
    outer[i] = {fused_add(outside - inertia, contact, 1 / body.density), 0};
    residual[i] = {iterate.free_part(i, fused_add(outer[i].value, from_bonds, 1 / body.density)),
                   static_cast<float>(mass)};

    const double rate =
        double{body.elasticity.wave_modulus()} / body.density / body.spacing / body.spacing;
    const double noise =
        4 * FLT_EPSILON * rate * (length(iterate.after.u[i].value) + iterate.dt * length(v));
    const double inertial_noise = 4 * FLT_EPSILON * length(moving) / iterate.dt;
    const Vec3d free_inertia = cast<double>(iterate.free_part(i, inertia));
    return {mass * (dot(cast<double>(outside), cast<double>(outside)) +
                    dot(free_inertia, free_inertia)),
            mass * noise * noise,
            mass * inertial_noise * inertial_noise,
            {moving, moving}};
  }
  TRILUME_HD static ResidualScales combine(const ResidualScales& a, const ResidualScales& b) {
    return {a.load + b.load, a.noise + b.noise, a.inertial_noise + b.inertial_noise,
            merged(a.velocities, b.velocities)};
  }
};

struct SumRigid {
  Iterate iterate;
  Span<const Field> residual;
  Span<const Field> outer;

  TRILUME_HD RigidSums operator()(Index i) const {
    const PinPose* pin = iterate.boundary.pin_of(iterate.body, i);
    return RigidSums::of_point(residual[i].extra, iterate.place(i), cast<double>(residual[i].value),
                               cast<double>(outer[i].value), pin == nullptr ? 0 : pin->axes);
  }
};

/// Subtracts the rigid acceleration that rounding has put into the residual. It sums the squares of
/// what is left, and its product with the last Newton step.
struct RemoveRigid {
  struct Value {
    double residual = 0;
    double along = 0;
  };
  Iterate iterate;
  RigidField error;
  Span<const Field> change;
  Span<Field> residual;

  TRILUME_HD Value operator()(Index i) const {
    const Vec3d r = cast<double>(residual[i].value) - error.at(iterate.place(i));
    residual[i].value = cast<float>(r);
    const double mass = residual[i].extra;
    return {mass * dot(r, r), mass * dot(r, cast<double>(change[i].value))};
  }
  TRILUME_HD static Value combine(Value a, Value b) {
    return {a.residual + b.residual, a.along + b.along};
  }
};

/// The differential of `FindStress` along a change of the displacements.
struct FindStressDifferential {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  BodyView body;
  Span<const Tangent> tangents;
  Span<Field> direction;

  TRILUME_HD void operator()(Index i) const { finish(i, {body.gradient(i, direction)}); }

  TRILUME_INLINE void finish(Index i, const Fit& fit) const {
    const Mat3f& dh = fit.gradient;
    const Mat3f change = body.plastic.empty()
                             ? body.elasticity.stress_differential(tangents[i].h, dh)
                             : tangents[i].stress_differential(dh);
    const Moment moment = body.moments[i];
    PointStress point_stress = body.point_stress(i);
    point_stress.q = change * (moment.inverse.full() * moment.stress_weight) - dh * point_stress.k;
    body.set_point_stress(i, point_stress);
  }
};

/// Multiplies the search direction p by the matrix M, and sums p . M p.
struct ApplyMatrix {
  static constexpr Index grain = 256;
  Iterate iterate;
  /// The search direction of all bodies.
  Span<const Field> direction;
  Span<Field> product;

  TRILUME_INLINE Span<const Field> own_direction() const {
    return {direction.data() + iterate.boundary.first, iterate.body.size()};
  }

  TRILUME_HD double operator()(Index i) const {
    return finish(
        i, bond_force_differential(iterate.body, iterate.after, own_direction(), iterate.dt, i));
  }

  TRILUME_INLINE double finish(Index i, Vec3f force) const {
    const BodyView& body = iterate.body;
    const Vec3f own = own_direction()[i].value;
    iterate.visit_penalties(i, [&](const PenaltyContact& penalty) {
      force += -penalty.resistance(
          penalty.other == PenaltyContact::wall ? own : own - direction[penalty.other].value);
    });
    const Vec3f result =
        iterate.free_part(i, fused_add(own * (1 / iterate.dt + iterate.boundary.drag), force,
                                       -iterate.dt / body.density));
    product[i] = {result, 0};
    return iterate.mass * body.rest[i].fill * dot(cast<double>(own), cast<double>(result));
  }
};

/// The update of conjugate gradients, x += alpha p and r -= alpha M p. It sums r . r.
struct UpdateSolution {
  Span<const Field> direction;
  Span<const Field> product;
  float alpha;
  Span<Field> change;
  Span<Field> residual;

  TRILUME_HD double operator()(Index i) const {
    change[i].value = fused_add(change[i].value, direction[i].value, alpha);
    const Vec3f r = fused_add(residual[i].value, product[i].value, -alpha);
    residual[i].value = r;
    return residual[i].extra * dot(cast<double>(r), cast<double>(r));
  }
};

/// The next search direction of conjugate gradients, p = r + beta p.
struct UpdateDirection {
  Span<const Field> residual;
  float beta;
  Span<Field> direction;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f r = residual[i].value;
    direction[i] = {beta == 0 ? r : fused_add(r, direction[i].value, beta), 0};
  }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::MoveIterate);
TRILUME_REDUCTION(softbody::FindPinLag);
TRILUME_REDUCTION(softbody::FindResidual);
TRILUME_REDUCTION(softbody::SumRigid);
TRILUME_REDUCTION(softbody::RemoveRigid);
TRILUME_KERNEL(softbody::FindStressDifferential);
TRILUME_REDUCTION(softbody::ApplyMatrix);
TRILUME_REDUCTION(softbody::UpdateSolution);
TRILUME_KERNEL(softbody::UpdateDirection);

}  // namespace trilume
