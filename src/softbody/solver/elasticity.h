#pragma once

// The elastic laws. They are written in the displacement gradient H = F - I, so that the strains of
// a stiff material are not lost in rounding. Stresses are first Piola-Kirchhoff.

#include "trilume/softbody/material.h"

#include "core/math/symmetric.h"

namespace trilume::softbody {

using Mat3 = Mat3f;

/// Green's.
TRILUME_INLINE Mat3 green_strain(const Mat3& h) {
  return (h + transpose(h) + transpose(h) * h) * 0.5f;
}

/// det F - 1
TRILUME_INLINE float swelling(const Mat3& h) {
  return trace(h) + (trace(cofactors(h)) + determinant(h));
}

struct Elasticity {
  Law law;
  /// Lame's constants.
  float mu;
  float lambda;

  TRILUME_INLINE float young() const { return mu * ((3 * lambda + 2 * mu) / (lambda + mu)); }
  TRILUME_INLINE float bulk() const { return lambda + mu * (2.0f / 3); }
  /// The density times the squared speed of sound.
  TRILUME_INLINE float wave_modulus() const { return lambda + 2 * mu; }

  TRILUME_INLINE Mat3 hooke(const Mat3& strain) const {
    return strain * (2 * mu) + Mat3::diagonal(lambda * trace(strain));
  }

  TRILUME_INLINE Mat3 stress(const Mat3& h) const {
    if (law == Law::stvk) return plus_identity(h) * hooke(green_strain(h));
    // mu F + ((lambda + mu)(J - 1) - mu) cof F (Smith et al. 2018), with c = cof F - I.
    const Mat3 c = Mat3::diagonal(trace(h)) - transpose(h) + cofactors(h);
    return (h - c) * mu + plus_identity(c) * ((lambda + mu) * swelling(h));
  }

  /// The derivative of `stress` along `dh`.
  TRILUME_INLINE Mat3 stress_change(const Mat3& h, const Mat3& dh) const {
    const Mat3 f = plus_identity(h);
    if (law == Law::stvk) {
      const Mat3 half = transpose(f) * dh * 0.5f;
      return dh * hooke(green_strain(h)) + f * hooke(half + transpose(half));
    }
    const Mat3 c = cofactors(f);
    const Mat3 dc{cross(dh.y, f.z) + cross(f.y, dh.z), cross(dh.z, f.x) + cross(f.z, dh.x),
                  cross(dh.x, f.y) + cross(f.x, dh.y)};
    return dh * mu + c * ((lambda + mu) * contract(c, dh)) +
           dc * ((lambda + mu) * swelling(h) - mu);
  }

  /// For each unit of volume. A turned body's is a small difference of large terms.
  TRILUME_INLINE double energy(const Mat3& h) const {
    if (law == Law::stvk) {
      const Mat3 strain = green_strain(h);
      return 0.5 * contract(strain, hooke(strain));
    }
    const Vec3d x = cast<double>(h.x);
    const Vec3d y = cast<double>(h.y);
    const Vec3d z = cast<double>(h.z);
    const double curved = cross(y, z).x + cross(z, x).y + cross(x, y).z + dot(x, cross(y, z));
    const double swell = x.x + y.y + z.z + curved;
    return mu * (0.5 * (dot(x, x) + dot(y, y) + dot(z, z)) - curved) +
           0.5 * (lambda + mu) * swell * swell;
  }
};

}  // namespace trilume::softbody
