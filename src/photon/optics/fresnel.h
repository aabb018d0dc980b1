#pragma once

// Reflection and refraction of linearly polarised light, by Snell's law and Fresnel's equations
// (Born and Wolf, Principles of Optics, section 1.5).

#include "photon/transport/sampling.h"

namespace trilume::photon {

/// How a photon meets a triangle.
struct Incidence {
  /// The unit normal on the photon's side.
  Vec3f normal;
  /// The cosine of the angle of incidence, which is above 0.
  float cosine;
  /// The refractive indices of the photon's medium, n1, and of the far one, n2.
  float index;
  float far_index;

  /// The squared cosine of the angle of refraction, by Snell's law: 1 - (n1 / n2)^2 (1 - cosine^2).
  /// It is not above 0 where there is total internal reflection.
  TRILUME_INLINE float far_cosine_squared() const {
    const float ratio = index / far_index;
    // In this form equal indices give the cosine back, even at grazing incidence.
    return std::fma(ratio * cosine, ratio * cosine, (1 - ratio) * (1 + ratio));
  }
};

/// Amplitudes of the field's components perpendicular (s) and parallel (p) to the plane of
/// incidence.
struct Amplitudes {
  float s, p;
};

/// A linear polarisation, resolved into its s and p components.
struct JonesVector {
  Vec3f s_axis;
  Amplitudes parts;

  TRILUME_INLINE JonesVector(const PolarizedDirection& heading, Vec3f normal) {
    Vec3f axis = cross(heading.direction, normal);
    axis = weighted_sum(axis, 1, heading.direction, -fused_dot(axis, heading.direction));
    // At normal incidence s and p behave alike, so any axis will do.
    s_axis = fused_dot(axis, axis) > 1e-10f ? unit_along(axis) : heading.polarization;
    parts = {fused_dot(heading.polarization, s_axis),
             fused_dot(heading.polarization, cross(s_axis, heading.direction))};
  }

  /// The fraction of the power that is left once the components are multiplied by the amplitudes.
  TRILUME_INLINE float power(Amplitudes amplitudes) const {
    const float s = parts.s * amplitudes.s;
    const float p = parts.p * amplitudes.p;
    return std::fma(s, s, p * p);
  }

  /// The polarisation along a new direction, once the components are multiplied by the amplitudes.
  TRILUME_INLINE PolarizedDirection scaled(Vec3f direction, Amplitudes amplitudes) const {
    const Vec3f p_axis = cross(s_axis, direction);
    const Vec3f field = weighted_sum(cross(direction, p_axis), parts.s * amplitudes.s, p_axis,
                                     parts.p * amplitudes.p);
    return {direction, unit_along(field)};
  }
};

TRILUME_INLINE Vec3f reflected(Vec3f direction, const Incidence& at) {
  return renormalized(weighted_sum(direction, 1, at.normal, 2 * at.cosine));
}

TRILUME_INLINE Vec3f refracted(Vec3f direction, const Incidence& at) {
  const float ratio = at.index / at.far_index;
  const float far_cosine = std::sqrt(maximum(at.far_cosine_squared(), 0.0f));
  return renormalized(weighted_sum(direction, ratio, at.normal, ratio * at.cosine - far_cosine));
}

/// A boundary's amplitude coefficients of reflection and of transmission.
struct BoundaryAmplitudes {
  Amplitudes reflect;
  Amplitudes transmit;
};

/// Fresnel's equations, with the cosines c1 of incidence and c2 of refraction:
///   r_s = (n1 c1 - n2 c2) / (n1 c1 + n2 c2),  t_s = 1 + r_s
///   r_p = (n2 c1 - n1 c2) / (n2 c1 + n1 c2),  t_p = (1 + r_p) n1 / n2
/// Total internal reflection gets the coefficients of an ideal mirror, with no phase shift.
TRILUME_INLINE BoundaryAmplitudes fresnel_amplitudes(const Incidence& at) {
  const float far_squared = at.far_cosine_squared();
  if (!(far_squared > 0)) return {{-1, 1}, {0, 0}};
  const float far_cosine = std::sqrt(far_squared);
  const auto contrast = [](float a, float b) { return (a - b) / (a + b); };
  const float s = contrast(at.index * at.cosine, at.far_index * far_cosine);
  const float p = contrast(at.far_index * at.cosine, at.index * far_cosine);
  return {{s, p}, {1 + s, (1 + p) * at.index / at.far_index}};
}

}  // namespace trilume::photon
