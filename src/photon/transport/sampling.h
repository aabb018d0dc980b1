#pragma once

// Sampling of distances, directions and polarisations.

#include "core/math/affine.h"
#include "core/math/random.h"

namespace trilume::photon {

/// A uniform sample above 0 and below 1, with 32 bits of resolution near 0, where small
/// probabilities lie.
TRILUME_INLINE float uniform_from_bits(std::uint32_t bits) {
  return minimum(std::fma(static_cast<float>(bits), 0x1p-32f, 0x1p-33f), 1 - 0x1p-24f);
}

struct BitPair {
  std::uint32_t first, second;
};

TRILUME_INLINE BitPair sample_bits(Random& random) {
  const std::uint64_t bits = random.bits();
  return {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)};
}

TRILUME_INLINE Vec2f sample_uniform_2d(Random& random) {
  const BitPair bits = sample_bits(random);
  return {uniform_from_bits(bits.first), uniform_from_bits(bits.second)};
}

/// Returns -log(1 - p), given `rest` = 1 - p. It is precise at both ends.
TRILUME_INLINE float minus_log_complement(float p, float rest) {
  return p < 0x1p-5f ? p * polynomial(p, 1.0f, 0.5f, 1.0f / 3, 0.25f, 0.2f) : -portable_log(rest);
}

/// Returns 1 - exp(-x), and is precise for small x.
TRILUME_INLINE float one_minus_exp(float x) {
  return x < 0x1p-3f ? x * polynomial(x, 1.0f, -0.5f, 1.0f / 6, -1.0f / 24, 1.0f / 120, -1.0f / 720)
                     : 1 - portable_exp(-x);
}

/// A sample of the exponential distribution with a mean of 1. It is never 0.
TRILUME_INLINE float exponential_from_bits(std::uint32_t bits) {
  return minus_log_complement(uniform_from_bits(bits), uniform_from_bits(~bits));
}

TRILUME_INLINE Vec3f weighted_sum(Vec3f a, float of_a, Vec3f b, float of_b) {
  return {std::fma(a.x, of_a, b.x * of_b), std::fma(a.y, of_a, b.y * of_b),
          std::fma(a.z, of_a, b.z * of_b)};
}

/// Takes the rounding errors out of the length of a unit vector, by one Newton step.
TRILUME_INLINE Vec3f renormalized(Vec3f v) { return v * std::fma(fused_dot(v, v), -0.5f, 1.5f); }

TRILUME_INLINE Vec3f unit_along(Vec3f v) { return v * (1 / std::sqrt(fused_dot(v, v))); }

TRILUME_INLINE float sine_from(float cosine) {
  return std::sqrt(maximum(std::fma(-cosine, cosine, 1.0f), 0.0f));
}

/// The unit vector perpendicular to a unit axis, at an azimuth given in turns. The basis is that of
/// Duff et al. (2017, "Building an Orthonormal Basis, Revisited").
TRILUME_INLINE Vec3f perpendicular(Vec3f axis, float turns) {
  const float sign = axis.z < 0 ? -1.0f : 1.0f;
  const float a = -1 / (sign + axis.z);
  const float b = axis.x * axis.y * a;
  const Vec2f circle = portable_circle(turns);
  return weighted_sum({1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x}, circle.x,
                      {b, sign + axis.y * axis.y * a, -axis.y}, circle.y);
}

struct PolarizedDirection {
  Vec3f direction;
  Vec3f polarization;
};

/// A direction at a polar angle and an azimuth about the axis, polarised in the plane of the
/// direction and the axis.
TRILUME_INLINE PolarizedDirection on_cone(Vec3f axis, float cosine, float turns) {
  const Vec3f side = perpendicular(axis, turns);
  const float sine = sine_from(cosine);
  return {renormalized(weighted_sum(axis, cosine, side, sine)),
          renormalized(weighted_sum(axis, sine, side, -cosine))};
}

/// Turns the polarisation about the direction.
TRILUME_INLINE PolarizedDirection with_rotated_polarization(PolarizedDirection heading,
                                                            float turns) {
  const Vec2f circle = portable_circle(turns);
  return {heading.direction,
          weighted_sum(heading.polarization, circle.x,
                       cross(heading.direction, heading.polarization), circle.y)};
}

TRILUME_INLINE PolarizedDirection sample_isotropic(Random& random) {
  const Vec2f u = sample_uniform_2d(random);
  return with_rotated_polarization(on_cone({0, 0, 1}, 1 - 2 * u.x, u.y), random.uniform_float());
}

/// Samples Lambert's cosine law, with a random polarisation.
TRILUME_INLINE PolarizedDirection sample_lambertian(Random& random, Vec3f normal) {
  const Vec2f u = sample_uniform_2d(random);
  return with_rotated_polarization(on_cone(normal, std::sqrt(u.x), u.y), random.uniform_float());
}

/// Samples Rayleigh scattering, which is the radiation of a dipole along the old polarisation
/// (Jackson, Classical Electrodynamics, chapter 10). The cosine c between that and the new
/// direction has the density 3/4 (1 - c^2), as does the median of three uniform numbers from -1 to
/// 1.
TRILUME_INLINE PolarizedDirection sample_rayleigh(Random& random, Vec3f polarization) {
  const Vec2f a = sample_uniform_2d(random);
  const Vec2f b = sample_uniform_2d(random);
  const float median = maximum(minimum(a.x, a.y), minimum(maximum(a.x, a.y), b.x));
  return on_cone(polarization, 1 - 2 * median, b.y);
}

}  // namespace trilume::photon
