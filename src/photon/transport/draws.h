#pragma once

// Random distances and directions.

#include "core/math/affine.h"
#include "core/math/random.h"

namespace trilume::photon {

/// Above 0 and below 1, with 32 bits of resolution near 0, where small probabilities lie.
TRILUME_INLINE float share_from(std::uint32_t bits) {
  return minimum(std::fma(static_cast<float>(bits), 0x1p-32f, 0x1p-33f), 1 - 0x1p-24f);
}

struct BitPair {
  std::uint32_t first, second;
};

TRILUME_INLINE BitPair draw_bits(Random& random) {
  const std::uint64_t bits = random.bits();
  return {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)};
}

TRILUME_INLINE Vec2f draw_shares(Random& random) {
  const BitPair bits = draw_bits(random);
  return {share_from(bits.first), share_from(bits.second)};
}

/// -log(1 - p), given `rest` = 1 - p, and precise at both ends.
TRILUME_INLINE float minus_log_of_rest(float p, float rest) {
  return p < 0x1p-5f ? p * polynomial(p, 1.0f, 0.5f, 1.0f / 3, 0.25f, 0.2f) : -portable_log(rest);
}

/// 1 - exp(-x), precise for small x.
TRILUME_INLINE float one_minus_exp(float x) {
  return x < 0x1p-3f ? x * polynomial(x, 1.0f, -0.5f, 1.0f / 6, -1.0f / 24, 1.0f / 120, -1.0f / 720)
                     : 1 - portable_exp(-x);
}

/// With a mean of 1, and never 0.
TRILUME_INLINE float exponential_from(std::uint32_t bits) {
  return minus_log_of_rest(share_from(bits), share_from(~bits));
}

TRILUME_INLINE Vec3f mix(Vec3f a, float of_a, Vec3f b, float of_b) {
  return {std::fma(a.x, of_a, b.x * of_b), std::fma(a.y, of_a, b.y * of_b),
          std::fma(a.z, of_a, b.z * of_b)};
}

/// Takes the rounding errors out of the length of a unit vector.
TRILUME_INLINE Vec3f renormalized(Vec3f v) { return v * std::fma(fused_dot(v, v), -0.5f, 1.5f); }

TRILUME_INLINE Vec3f unit_along(Vec3f v) { return v * (1 / std::sqrt(fused_dot(v, v))); }

TRILUME_INLINE float sine_from(float cosine) {
  return std::sqrt(maximum(std::fma(-cosine, cosine, 1.0f), 0.0f));
}

/// The unit vector across a unit axis, so many turns round it (Duff et al. 2017).
TRILUME_INLINE Vec3f across(Vec3f axis, float turns) {
  const float sign = axis.z < 0 ? -1.0f : 1.0f;
  const float a = -1 / (sign + axis.z);
  const float b = axis.x * axis.y * a;
  const Vec2f circle = portable_circle(turns);
  return mix({1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x}, circle.x,
             {b, sign + axis.y * axis.y * a, -axis.y}, circle.y);
}

struct Heading {
  Vec3f direction;
  Vec3f polarization;
};

/// At an angle to the axis, and polarised in the plane of the two.
TRILUME_INLINE Heading on_cone(Vec3f axis, float cosine, float turns) {
  const Vec3f side = across(axis, turns);
  const float sine = sine_from(cosine);
  return {renormalized(mix(axis, cosine, side, sine)),
          renormalized(mix(axis, sine, side, -cosine))};
}

/// Turns the polarisation about the direction.
TRILUME_INLINE Heading twisted(Heading heading, float turns) {
  const Vec2f circle = portable_circle(turns);
  return {heading.direction, mix(heading.polarization, circle.x,
                                 cross(heading.direction, heading.polarization), circle.y)};
}

TRILUME_INLINE Heading draw_isotropic(Random& random) {
  const Vec2f shares = draw_shares(random);
  return twisted(on_cone({0, 0, 1}, 1 - 2 * shares.x, shares.y), random.uniform_float());
}

TRILUME_INLINE Heading draw_lambertian(Random& random, Vec3f normal) {
  const Vec2f shares = draw_shares(random);
  return twisted(on_cone(normal, std::sqrt(shares.x), shares.y), random.uniform_float());
}

/// The cosine to the old polarisation has the density 1 - cosine^2, as does the median of three
/// uniform numbers.
TRILUME_INLINE Heading draw_rayleigh(Random& random, Vec3f polarization) {
  const Vec2f a = draw_shares(random);
  const Vec2f b = draw_shares(random);
  const float median = maximum(minimum(a.x, a.y), minimum(maximum(a.x, a.y), b.x));
  return on_cone(polarization, 1 - 2 * median, b.y);
}

}  // namespace trilume::photon
