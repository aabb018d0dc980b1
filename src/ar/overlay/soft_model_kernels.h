#pragma once

#include "core/math/affine.h"
#include "core/parallel/kernel.h"

namespace trilume {
namespace ar {

/// What some of the target's turning does to velocities that are relative to it.
struct AddTurningForces {
  Vec3f center;
  /// The Coriolis force turns them.
  Affine<float> coriolis;
  Vec3f spin;
  Vec3f spin_gained;
  float seconds;
  Span<const Vec3f> positions;
  Span<Vec3f> velocities;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f arm = positions[i] - center;
    velocities[i] = coriolis.vector(velocities[i]) - cross(spin_gained, arm) -
                    cross(spin, cross(spin, arm)) * seconds;
  }
};

}  // namespace ar

TRILUME_KERNEL(ar::AddTurningForces);

}  // namespace trilume
