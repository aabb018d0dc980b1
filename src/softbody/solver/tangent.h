#pragma once

#include "softbody/solver/plasticity.h"

namespace trilume::softbody {

/// Where a stress was found, for its derivative.
struct Tangent {
  Mat3 h;
  /// `Flow`'s moduli.
  float shear;
  float bulk;
  Symmetric softening;

  /// Of a material that flows. It leaves out the turning of the stress, which is far below the
  /// moduli.
  TRILUME_INLINE Mat3 stress_change(const Mat3& dh) const {
    const Mat3 back = Flow::pull_back(h);
    const Mat3 rate = dh * transpose(back);
    const Mat3 soft = softening.full();
    return ((rate + transpose(rate)) * shear +
            Mat3::diagonal((bulk - shear * (2.0f / 3)) * trace(rate)) -
            soft * contract(soft, rate)) *
           back;
  }
};

}  // namespace trilume::softbody
