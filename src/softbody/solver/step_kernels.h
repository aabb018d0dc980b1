#pragma once

// The explicit integrators.

#include "core/parallel/kernel.h"
#include "softbody/solver/bond_force.h"
#include "softbody/solver/boundary_conditions.h"

namespace trilume {
namespace softbody {

struct FindForce {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  BodyView body;
  Motion motion;
  Span<Vec3f> forces;

  TRILUME_HD void operator()(Index i) const { finish(i, bond_force<true>(body, motion, i)); }
  TRILUME_INLINE void finish(Index i, Vec3f force) const { forces[i] = force; }
};

/// Changes the velocity and then the position: v += kick a, u += dt v. Symplectic Euler and
/// Verlet's method differ only in `kick`.
template <bool axial_forces>
struct KickAndDrift {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  BodyView body;
  BoundaryConditions boundary;
  Motion now;
  Motion next;
  /// How long the force acts, less what drag takes of that.
  float kick;
  float dt;
  /// If this is false, the step is only Verlet's last half kick.
  bool drifts;

  TRILUME_HD void operator()(Index i) const { finish(i, bond_force<axial_forces>(body, now, i)); }

  TRILUME_INLINE void finish(Index i, Vec3f from_bonds) const {
    const Vec3f force = from_bonds + boundary.pairs.force(boundary.first + i);
    const Field u = now.u[i];
    const Field before = now.v[i];
    const Vec3f acceleration =
        fused_add(fused_add(boundary.acceleration(body, i), force, 1 / body.density),
                  before.value + boundary.frame_velocity, -boundary.drag);
    Vec3f v = boundary.project_velocity(body, i, u.value,
                                        fused_add(before.value, acceleration, kick), dt, true);
    if (const PinPose* pin = boundary.pin_of(body, i)) {
      const Vec3f held =
          drifts ? BoundaryConditions::way_to(*pin, body, i, u.value) / dt : before.value;
      v = BoundaryConditions::by_axis(*pin, held, v);
    }
    next.u[i] = {fused_add(u.value, v, drifts ? dt : 0), u.extra};
    next.v[i] = {v, before.extra};
  }
};

/// The time derivatives of a point's displacement and velocity.
struct Rates {
  Vec3f u, v;
};

/// One of the four stages of the classical Runge-Kutta method. Walls and pins constrain every
/// stage.
struct RungeKuttaStage {
  static constexpr Index grain = 1024;
  BodyView body;
  BoundaryConditions boundary;
  Motion base;
  /// The state at which `forces` were found, which may be `base` or `next`.
  Motion stage;
  Motion next;
  Span<const Vec3f> forces;
  Span<Rates> sums;
  int number;
  float dt;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f v = stage.v[i].value;
    Rates rates{v, fused_add(fused_add(boundary.acceleration(body, i), forces[i], 1 / body.density),
                             v + boundary.frame_velocity, -boundary.drag)};
    const float weight = number == 0 || number == 3 ? 1.0f / 6 : 1.0f / 3;
    const Rates before = number == 0 ? Rates{} : sums[i];
    sums[i] = {fused_add(before.u, rates.u, weight), fused_add(before.v, rates.v, weight)};
    if (number == 3) rates = sums[i];

    const float ahead = number < 2 ? dt / 2 : dt;
    const Field u = base.u[i];
    Vec3f moving = boundary.project_velocity(body, i, u.value, rates.u, dt, false);
    Vec3f velocity = boundary.project_velocity(
        body, i, u.value, fused_add(base.v[i].value, rates.v, ahead), dt, true);
    if (const PinPose* pin = boundary.pin_of(body, i)) {
      const Vec3f held = BoundaryConditions::way_to(*pin, body, i, u.value) / dt;
      moving = BoundaryConditions::by_axis(*pin, held, moving);
      velocity = BoundaryConditions::by_axis(*pin, held, velocity);
    }
    next.u[i] = {fused_add(u.value, moving, ahead), u.extra};
    next.v[i] = {velocity, base.v[i].extra};
  }
};

struct AddPairForces {
  static constexpr Index grain = 1024;
  PairsView pairs;
  Span<Vec3f> forces;

  TRILUME_HD void operator()(Index i) const { forces[i] += pairs.force(i); }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::FindForce);
TRILUME_KERNEL(softbody::KickAndDrift<false>);
TRILUME_KERNEL(softbody::KickAndDrift<true>);
TRILUME_KERNEL(softbody::RungeKuttaStage);
TRILUME_KERNEL(softbody::AddPairForces);

}  // namespace trilume
