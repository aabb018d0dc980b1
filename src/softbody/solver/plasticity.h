#pragma once

// Von Mises (J2) plasticity with linear isotropic hardening, in logarithmic (Hencky) strain. The
// deformation gradient is split as F = Fe Fp. See Simo 1992, "Algorithms for static and dynamic
// multiplicative plasticity that preserve the classical return mapping schemes of the infinitesimal
// theory". A liquid is the same material with no yield stress and no tension.

#include "core/math/portable_math.h"
#include "softbody/solver/elasticity.h"

namespace trilume::softbody {

struct alignas(8) PlasticState {
  /// Fp^-1 - I.
  Mat3f inverse_plastic;
  /// The equivalent plastic strain so far.
  float strain;

  /// Returns Fe - I, where Fe = F Fp^-1.
  TRILUME_INLINE Mat3f elastic_gradient(const Mat3f& h) const {
    return h + inverse_plastic + h * inverse_plastic;
  }
};

struct Strength {
  float yield_stress;
  float hardening;

  /// `solid` runs from 1 at the solidus to 0 at the liquidus.
  TRILUME_INLINE Strength softened(const Elasticity& elasticity, float solid) const {
    if (solid >= 1) return *this;
    return {minimum(yield_stress, 0.2f * elasticity.young()) * solid, hardening * solid};
  }
};

TRILUME_INLINE float portable_log1p(float x) {
  if (std::fabs(x) > 0.25f) return portable_log(1 + x);
  const float z = x / (2 + x);
  return z * polynomial(z * z, 2.0f, 2.0f / 3, 2.0f / 5, 2.0f / 7);
}

TRILUME_INLINE float portable_expm1(float x) {
  if (std::fabs(x) > 0.1f) return portable_exp(x) - 1;
  return x * polynomial(x, 1.0f, 0.5f, 1.0f / 6, 1.0f / 24, 1.0f / 120);
}

/// The radial return of one point to the yield surface. With the trial strain e = log(Fe Fe^T) / 2:
///
///   trial von Mises stress   q = sqrt(6) mu |dev e|
///   plastic increment        g = max(q - yield stress, 0) / (3 mu + hardening)
///   Kirchhoff stress         tau = 2 mu (1 - 3 mu g / q) dev e + bulk tr(e) I
class RadialReturn {
 public:
  /// Below this fraction of its volume, a point gets no stiffer.
  static constexpr float least_volume = 0.05f;

  TRILUME_INLINE RadialReturn(const Elasticity& elasticity, Strength strength, float solid,
                              const Mat3f& h, const PlasticState& before)
      : mu_(elasticity.mu), h_(h), before_(before) {
    const Mat3f e = before.elastic_gradient(h);
    principal_ = eigensystem(Symmetric::of(e + transpose(e) + e * transpose(e)));
    const auto logarithm = [](float x) { return 0.5f * portable_log1p(maximum(x, -0.9975f)); };
    const Vec3f strain{logarithm(principal_.values.x), logarithm(principal_.values.y),
                       logarithm(principal_.values.z)};
    dilation_ = strain.x + strain.y + strain.z;
    deviator_ = strain - Vec3f{1, 1, 1} * (dilation_ / 3);

    const Strength now = strength.softened(elasticity, solid);
    hardening_ = now.hardening;
    yield_stress_ = now.yield_stress + hardening_ * before.strain;
    const float von_mises = 2.4494897f * mu_ * length(deviator_);
    increment_ = maximum(von_mises - yield_stress_, 0.0f) / (3 * mu_ + hardening_);
    kept_ = increment_ > 0 ? (yield_stress_ + hardening_ * increment_) / von_mises : 1;
    is_liquid_ = solid <= 0;
    bulk_ = is_liquid_ && dilation_ > 0 ? 0 : elasticity.bulk();
  }

  /// Returns F^-T.
  TRILUME_INLINE static Mat3f inverse_transpose(const Mat3f& h) {
    return cofactors(plus_identity(h)) * (1 / maximum(1 + volume_change(h), least_volume));
  }

  /// Returns the first Piola-Kirchhoff stress, P = tau F^-T.
  TRILUME_INLINE Mat3f stress() const {
    const Vec3f principal = deviator_ * (2 * shear()) + Vec3f{1, 1, 1} * (bulk_ * dilation_);
    return principal_.with_values(principal) * inverse_transpose(h_);
  }

  TRILUME_INLINE float yield_stress() const { return yield_stress_; }
  /// These two return the secant moduli.
  TRILUME_INLINE float shear() const { return mu_ * kept_; }
  TRILUME_INLINE float bulk() const { return bulk_; }

  /// Returns S for the consistent tangent, in which further flow takes S (S : e) from the secant
  /// stress of a strain e. A little stiffness is left, so that the tangent stays positive definite.
  TRILUME_INLINE Symmetric softening() const {
    if (increment_ == 0) return {};
    const float lost = maximum(shear() - mu_ * (hardening_ / (3 * mu_ + hardening_)), 0.0f);
    return Symmetric::of(principal_.with_values(normalized(deviator_) * std::sqrt(1.9f * lost)));
  }

  TRILUME_INLINE double stored_energy() const {
    return double{shear()} * kept_ * dot(deviator_, deviator_) +
           0.5 * bulk_ * dilation_ * dilation_;
  }

  /// Returns the plastic state after the return.
  TRILUME_INLINE PlasticState after() const {
    // A liquid remembers a little room between its points, or it would grow with every jostle.
    const float excess = is_liquid_ ? maximum(dilation_ - 0.3f, 0.0f) : 0;
    if ((increment_ == 0 && excess == 0) || 1 + volume_change(h_) < least_volume) return before_;
    const Vec3f shed = deviator_ * (kept_ - 1) - Vec3f{1, 1, 1} * (excess / 3);
    const Mat3f change = principal_.with_values(
        {portable_expm1(shed.x), portable_expm1(shed.y), portable_expm1(shed.z)});
    return {before_.inverse_plastic + transpose(inverse_transpose(h_)) * change *
                                          plus_identity(before_.elastic_gradient(h_)),
            before_.strain + increment_};
  }

 private:
  float mu_;
  Mat3f h_;
  PlasticState before_;
  Eigensystem principal_;
  Vec3f deviator_;
  float dilation_;
  float yield_stress_;
  float hardening_;
  /// The plastic increment g, and the fraction of the deviator that stays elastic.
  float increment_;
  float kept_;
  float bulk_;
  bool is_liquid_;
};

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
