#pragma once

#include "softbody/solver/plasticity.h"

namespace trilume::softbody {

/// The state at which a stress was found, from which its derivative follows.
struct Tangent {
  Mat3 h;
  /// The moduli of the `RadialReturn`.
  float shear;
  float bulk;
  Symmetric softening;

  /// Returns the derivative of P along `dh`, for a material that yields or melts. It leaves out the
  /// geometric stiffness, since the stress is far below the moduli.
  TRILUME_INLINE Mat3 stress_differential(const Mat3& dh) const {
    const Mat3 back = RadialReturn::inverse_transpose(h);
    const Mat3 rate = dh * transpose(back);
    const Mat3 soft = softening.full();
    return ((rate + transpose(rate)) * shear +
            Mat3::diagonal((bulk - shear * (2.0f / 3)) * trace(rate)) -
            soft * contract(soft, rate)) *
           back;
  }
};

}  // namespace trilume::softbody
