#pragma once

#include "softbody/solver/plasticity.h"

namespace trilume::softbody {

/// The state at which a stress was found, from which its derivative follows.
struct Tangent {
  Mat3f h;
  /// The moduli of the `RadialReturn`.
  float shear;
  float bulk;
  Symmetric softening;

  /// Returns the derivative of P along `dh`, for a material that yields or melts. It leaves out the
  /// geometric stiffness, since the stress is far below the moduli.
  TRILUME_INLINE Mat3f stress_differential(const Mat3f& dh) const {
    const Mat3f back = RadialReturn::inverse_transpose(h);
    const Mat3f rate = dh * transpose(back);
    const Mat3f soft = softening.full();
    return ((rate + transpose(rate)) * shear +
            Mat3f::diagonal((bulk - shear * (2.0f / 3)) * trace(rate)) -
            soft * contract(soft, rate)) *
           back;
  }
};

}  // namespace trilume::softbody
