#pragma once

// The hyperelastic laws. They are written in the displacement gradient H = F - I, where F is the
// deformation gradient, so that the strains of a stiff material are not lost in rounding. With J =
// det F and the Green strain E, their energy densities are
//
//   St Venant-Kirchhoff   psi = mu E : E + lambda / 2 (tr E)^2
//   neo-Hookean           psi = mu / 2 (F : F - 3) - mu (J - 1) + (lambda + mu) / 2 (J - 1)^2
//
// The second is from Smith, de Goes and Kim 2018, "Stable Neo-Hookean Flesh Simulation".

#include "trilume/softbody/material.h"

#include "core/math/symmetric.h"

namespace trilume::softbody {

/// Returns the Green strain, E = (F^T F - I) / 2.
TRILUME_INLINE Mat3f green_strain(const Mat3f& h) {
  return (h + transpose(h) + transpose(h) * h) * 0.5f;
}

/// Returns the relative change of volume, J - 1.
TRILUME_INLINE float volume_change(const Mat3f& h) {
  return trace(h) + (trace(cofactors(h)) + determinant(h));
}

struct Elasticity {
  Law law;
  /// The Lame parameters.
  float mu;
  float lambda;

  TRILUME_INLINE float young() const { return mu * ((3 * lambda + 2 * mu) / (lambda + mu)); }
  TRILUME_INLINE float bulk() const { return lambda + mu * (2.0f / 3); }
  /// Returns the P-wave modulus, which is the density times the squared speed of sound.
  TRILUME_INLINE float wave_modulus() const { return lambda + 2 * mu; }

  /// Applies Hooke's law: 2 mu E + lambda tr(E) I.
  TRILUME_INLINE Mat3f hooke(const Mat3f& strain) const {
    return strain * (2 * mu) + Mat3f::diagonal(lambda * trace(strain));
  }

  /// Returns the first Piola-Kirchhoff stress, P = d psi / d F.
  TRILUME_INLINE Mat3f stress(const Mat3f& h) const {
    if (law == Law::stvk) return plus_identity(h) * hooke(green_strain(h));
    // P = mu F + ((lambda + mu)(J - 1) - mu) cof F, written with c = cof F - I.
    const Mat3f c = Mat3f::diagonal(trace(h)) - transpose(h) + cofactors(h);
    return (h - c) * mu + plus_identity(c) * ((lambda + mu) * volume_change(h));
  }

  /// Returns the derivative of `stress` along `dh`.
  TRILUME_INLINE Mat3f stress_differential(const Mat3f& h, const Mat3f& dh) const {
    const Mat3f f = plus_identity(h);
    if (law == Law::stvk) {
      const Mat3f half = transpose(f) * dh * 0.5f;
      return dh * hooke(green_strain(h)) + f * hooke(half + transpose(half));
    }
    const Mat3f c = cofactors(f);
    const Mat3f dc{cross(dh.y, f.z) + cross(f.y, dh.z), cross(dh.z, f.x) + cross(f.z, dh.x),
                   cross(dh.x, f.y) + cross(f.x, dh.y)};
    return dh * mu + c * ((lambda + mu) * contract(c, dh)) +
           dc * ((lambda + mu) * volume_change(h) - mu);
  }

  /// Returns psi. It is in float64, because for a rotated body it is a small difference of large
  /// terms.
  TRILUME_INLINE double energy(const Mat3f& h) const {
    if (law == Law::stvk) {
      const Mat3f strain = green_strain(h);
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
