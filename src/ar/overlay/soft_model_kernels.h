#pragma once

#include "core/math/mat3.h"
#include "core/parallel/kernel.h"

namespace trilume {
namespace ar {

/// Applies a rotating frame's Coriolis, Euler and centrifugal accelerations for a time dt. With the
/// angular velocity w, it sets v = exp(-2 w dt) v - dw x r - w x (w x r) dt.
struct AddRotationForces {
  Vec3f center;
  /// The rotation exp(-2 w dt), which integrates the Coriolis force without changing the speed.
  Mat3f coriolis;
  Vec3f omega;
  Vec3f omega_change;
  float seconds;
  Span<const Vec3f> positions;
  Span<Vec3f> velocities;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f arm = positions[i] - center;
    velocities[i] = coriolis * velocities[i] - cross(omega_change, arm) -
                    cross(omega, cross(omega, arm)) * seconds;
  }
};

}  // namespace ar

TRILUME_KERNEL(ar::AddRotationForces);

}  // namespace trilume
