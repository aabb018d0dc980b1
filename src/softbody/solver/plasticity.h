#pragma once

// Von Mises plasticity in logarithmic strain, by radial return (Simo 1992). A liquid is the same
// material with no yield stress and no tension.

#include "core/math/portable_math.h"
#include "softbody/solver/elasticity.h"

namespace trilume::softbody {

struct alignas(8) PlasticState {
  /// G - I, where F G is the elastic part of the deformation F.
  Mat3 undo;
  float strain;

  /// F G - I
  TRILUME_INLINE Mat3 elastic_gradient(const Mat3& h) const { return h + undo + h * undo; }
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

TRILUME_INLINE float log_one_plus(float x) {
  if (std::fabs(x) > 0.25f) return portable_log(1 + x);
  const float z = x / (2 + x);
  return z * polynomial(z * z, 2.0f, 2.0f / 3, 2.0f / 5, 2.0f / 7);
}

TRILUME_INLINE float exp_less_one(float x) {
  if (std::fabs(x) > 0.1f) return portable_exp(x) - 1;
  return x * polynomial(x, 1.0f, 0.5f, 1.0f / 6, 1.0f / 24, 1.0f / 120);
}

/// A point's state once it has flowed back to the yield surface.
class Flow {
 public:
  /// Below this share of its volume, a point is as stiff as it gets.
  static constexpr float least_volume = 0.05f;

  TRILUME_INLINE Flow(const Elasticity& elasticity, Strength strength, float solid, const Mat3& h,
                      const PlasticState& before)
      : mu_(elasticity.mu), h_(h), before_(before) {
    const Mat3 e = before.elastic_gradient(h);
    axes_ = eigensystem(Symmetric::of(e + transpose(e) + e * transpose(e)));
    const auto logarithm = [](float x) { return 0.5f * log_one_plus(maximum(x, -0.9975f)); };
    const Vec3f strain{logarithm(axes_.values.x), logarithm(axes_.values.y),
                       logarithm(axes_.values.z)};
    dilation_ = strain.x + strain.y + strain.z;
    deviator_ = strain - Vec3f{1, 1, 1} * (dilation_ / 3);

    const Strength now = strength.softened(elasticity, solid);
    hardening_ = now.hardening;
    yield_stress_ = now.yield_stress + hardening_ * before.strain;
    const float von_mises = 2.4494897f * mu_ * length(deviator_);
    slip_ = maximum(von_mises - yield_stress_, 0.0f) / (3 * mu_ + hardening_);
    kept_ = slip_ > 0 ? (yield_stress_ + hardening_ * slip_) / von_mises : 1;
    is_liquid_ = solid <= 0;
    bulk_ = is_liquid_ && dilation_ > 0 ? 0 : elasticity.bulk();
  }

  /// The inverse transpose of F.
  TRILUME_INLINE static Mat3 pull_back(const Mat3& h) {
    return cofactors(plus_identity(h)) * (1 / maximum(1 + swelling(h), least_volume));
  }

  TRILUME_INLINE Mat3 stress() const {
    const Vec3f principal = deviator_ * (2 * shear()) + Vec3f{1, 1, 1} * (bulk_ * dilation_);
    return axes_.with_values(principal) * pull_back(h_);
  }

  TRILUME_INLINE float yield_stress() const { return yield_stress_; }
  /// The secant moduli.
  TRILUME_INLINE float shear() const { return mu_ * kept_; }
  TRILUME_INLINE float bulk() const { return bulk_; }

  /// S, where S (S : e) is what further flow takes from the secant stress of a strain e. A little
  /// is left, so that a stiffness made with it stays definite.
  TRILUME_INLINE Symmetric softening() const {
    if (slip_ == 0) return {};
    const float lost = maximum(shear() - mu_ * (hardening_ / (3 * mu_ + hardening_)), 0.0f);
    return Symmetric::of(axes_.with_values(normalized(deviator_) * std::sqrt(1.9f * lost)));
  }

  TRILUME_INLINE double stored_energy() const {
    return double{shear()} * kept_ * dot(deviator_, deviator_) +
           0.5 * bulk_ * dilation_ * dilation_;
  }

  TRILUME_INLINE PlasticState after() const {
    // A liquid remembers a little room between its points, or it would grow with every jostle.
    const float excess = is_liquid_ ? maximum(dilation_ - 0.3f, 0.0f) : 0;
    if ((slip_ == 0 && excess == 0) || 1 + swelling(h_) < least_volume) return before_;
    const Vec3f shed = deviator_ * (kept_ - 1) - Vec3f{1, 1, 1} * (excess / 3);
    const Mat3 change =
        axes_.with_values({exp_less_one(shed.x), exp_less_one(shed.y), exp_less_one(shed.z)});
    return {before_.undo +
                transpose(pull_back(h_)) * change * plus_identity(before_.elastic_gradient(h_)),
            before_.strain + slip_};
  }

 private:
  float mu_;
  Mat3 h_;
  PlasticState before_;
  Eigensystem axes_;
  Vec3f deviator_;
  float dilation_;
  float yield_stress_;
  float hardening_;
  /// The growth of the plastic strain, and the share of the deviator that stays elastic.
  float slip_;
  float kept_;
  float bulk_;
  bool is_liquid_;
};

}  // namespace trilume::softbody
