#pragma once

// Reflection and refraction of polarised light.

#include "photon/transport/draws.h"

namespace trilume::photon {

/// How a photon meets a triangle.
struct Incidence {
  /// Faces the photon.
  Vec3f normal;
  /// Above 0.
  float cosine;
  /// Of the photon's medium, and of the far one.
  float index;
  float far_index;

  /// Not above 0 where reflection is total.
  TRILUME_INLINE float far_cosine_squared() const {
    const float ratio = index / far_index;
    // In this form equal indices give the cosine back, even at grazing incidence.
    return std::fma(ratio * cosine, ratio * cosine, (1 - ratio) * (1 + ratio));
  }
};

/// Factors for the parts of a field across (s) and in (p) the plane of incidence.
struct Amplitudes {
  float s, p;
};

/// A polarisation, split into those parts.
struct SplitField {
  Vec3f s_axis;
  Amplitudes parts;

  TRILUME_INLINE SplitField(const Heading& heading, Vec3f normal) {
    Vec3f axis = cross(heading.direction, normal);
    axis = mix(axis, 1, heading.direction, -fused_dot(axis, heading.direction));
    // Head-on, the two parts fare alike.
    s_axis = fused_dot(axis, axis) > 1e-10f ? unit_along(axis) : heading.polarization;
    parts = {fused_dot(heading.polarization, s_axis),
             fused_dot(heading.polarization, cross(s_axis, heading.direction))};
  }

  /// The share of the power that the factors leave.
  TRILUME_INLINE float power(Amplitudes factors) const {
    const float s = parts.s * factors.s;
    const float p = parts.p * factors.p;
    return std::fma(s, s, p * p);
  }

  TRILUME_INLINE Heading scaled(Vec3f direction, Amplitudes factors) const {
    const Vec3f p_axis = cross(s_axis, direction);
    const Vec3f field =
        mix(cross(direction, p_axis), parts.s * factors.s, p_axis, parts.p * factors.p);
    return {direction, unit_along(field)};
  }
};

TRILUME_INLINE Vec3f reflected(Vec3f direction, const Incidence& at) {
  return renormalized(mix(direction, 1, at.normal, 2 * at.cosine));
}

TRILUME_INLINE Vec3f refracted(Vec3f direction, const Incidence& at) {
  const float ratio = at.index / at.far_index;
  const float far_cosine = std::sqrt(maximum(at.far_cosine_squared(), 0.0f));
  return renormalized(mix(direction, ratio, at.normal, ratio * at.cosine - far_cosine));
}

/// What a boundary does to a field.
struct BoundaryFactors {
  Amplitudes reflect;
  Amplitudes transmit;
};

/// Total reflection has the factors of an ideal mirror.
TRILUME_INLINE BoundaryFactors bare_boundary(const Incidence& at) {
  const float far_squared = at.far_cosine_squared();
  if (!(far_squared > 0)) return {{-1, 1}, {0, 0}};
  const float far_cosine = std::sqrt(far_squared);
  const auto contrast = [](float a, float b) { return (a - b) / (a + b); };
  const float s = contrast(at.index * at.cosine, at.far_index * far_cosine);
  const float p = contrast(at.far_index * at.cosine, at.index * far_cosine);
  return {{s, p}, {1 + s, (1 + p) * at.index / at.far_index}};
}

}  // namespace trilume::photon
