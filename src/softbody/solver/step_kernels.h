#pragma once

// The explicit integrators.

#include "core/parallel/kernel.h"
#include "softbody/solver/bond_force.h"
#include "softbody/solver/surroundings.h"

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

/// Changes the velocity and then the position. Euler's and Verlet's methods differ only in `kick`.
template <bool links>
struct KickAndDrift {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  BodyView body;
  Surroundings around;
  Motion now;
  Motion next;
  /// How long the force acts, less what drag takes of that.
  float kick;
  float dt;
  /// Without it, the step is only Verlet's last half kick.
  bool drifts;

  TRILUME_HD void operator()(Index i) const { finish(i, bond_force<links>(body, now, i)); }

  TRILUME_INLINE void finish(Index i, Vec3f from_bonds) const {
    const Vec3f force = from_bonds + around.pairs.force(around.first + i);
    const Field u = now.u[i];
    const Field before = now.v[i];
    const Vec3f acceleration =
        fused_add(fused_add(around.acceleration(body, i), force, 1 / body.density),
                  before.value + around.frame_velocity, -around.drag);
    Vec3f v =
        around.kept_out(body, i, u.value, fused_add(before.value, acceleration, kick), dt, true);
    if (const PinPose* pin = around.pin_of(body, i)) {
      const Vec3f held = drifts ? Surroundings::way_to(*pin, body, i, u.value) / dt : before.value;
      v = Surroundings::by_axis(*pin, held, v);
    }
    next.u[i] = {fused_add(u.value, v, drifts ? dt : 0), u.extra};
    next.v[i] = {v, before.extra};
  }
};

struct Rates {
  Vec3f u, v;
};

/// One of the four of Runge and Kutta's method. Walls and pins bind every stage.
struct RungeKuttaStage {
  static constexpr Index grain = 1024;
  BodyView body;
  Surroundings around;
  Motion base;
  /// Where `forces` were found, which may be `base` or `next`.
  Motion stage;
  Motion next;
  Span<const Vec3f> forces;
  Span<Rates> sums;
  int number;
  float dt;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f v = stage.v[i].value;
    Rates rates{v, fused_add(fused_add(around.acceleration(body, i), forces[i], 1 / body.density),
                             v + around.frame_velocity, -around.drag)};
    const float weight = number == 0 || number == 3 ? 1.0f / 6 : 1.0f / 3;
    const Rates before = number == 0 ? Rates{} : sums[i];
    sums[i] = {fused_add(before.u, rates.u, weight), fused_add(before.v, rates.v, weight)};
    if (number == 3) rates = sums[i];

    const float ahead = number < 2 ? dt / 2 : dt;
    const Field u = base.u[i];
    Vec3f moving = around.kept_out(body, i, u.value, rates.u, dt, false);
    Vec3f velocity =
        around.kept_out(body, i, u.value, fused_add(base.v[i].value, rates.v, ahead), dt, true);
    if (const PinPose* pin = around.pin_of(body, i)) {
      const Vec3f held = Surroundings::way_to(*pin, body, i, u.value) / dt;
      moving = Surroundings::by_axis(*pin, held, moving);
      velocity = Surroundings::by_axis(*pin, held, velocity);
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
