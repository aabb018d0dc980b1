#pragma once

// One absorbing layer between two clear media, by Airy's sum over its internal reflections (Born
// and Wolf, Principles of Optics, section 1.6). Motta and Schoenert (2005, "Optical properties of
// bialkali photocathodes") model a photocathode in this way.

#include "photon/optics/fresnel.h"

namespace trilume::photon {

struct Complex {
  float re, im;

  TRILUME_INLINE float norm() const { return std::fma(re, re, im * im); }
  TRILUME_INLINE friend Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  TRILUME_INLINE friend Complex operator-(Complex a, Complex b) {
    return {a.re - b.re, a.im - b.im};
  }
  TRILUME_INLINE friend Complex operator*(Complex a, Complex b) {
    return {std::fma(a.re, b.re, -a.im * b.im), std::fma(a.re, b.im, a.im * b.re)};
  }
  TRILUME_INLINE friend Complex operator/(Complex a, Complex b) {
    const float scale = 1 / b.norm();
    return a * Complex{b.re * scale, -b.im * scale};
  }
};

/// The principal square root of a number whose imaginary part is not negative. It is kept away from
/// 0, where Airy's sum would be 0 / 0.
TRILUME_INLINE Complex principal_sqrt(Complex z) {
  const float large = maximum(std::sqrt(0.5f * (std::sqrt(z.norm()) + std::fabs(z.re))), 1e-3f);
  const float small = z.im / (2 * large);
  return z.re >= 0 ? Complex{large, small} : Complex{small, large};
}

struct Film {
  Complex index;
  /// The film's thickness, divided by the vacuum wavelength.
  float waves;
};

/// Airy's formulae, from the Fresnel coefficients of the film's two faces and the complex phase b =
/// 2 pi N cos(angle) thickness / wavelength of one crossing:
///   r = (r12 + r23 exp(2ib)) / (1 + r12 r23 exp(2ib))
///   t = t12 t23 exp(ib) / (1 + r12 r23 exp(2ib))
/// The amplitudes are scaled so that their squares are fractions of the power. A photon's
/// polarisation stays linear, so the reflected p amplitude keeps only the sign of its phase against
/// s.
TRILUME_NOINLINE BoundaryAmplitudes airy_amplitudes(const Incidence& at, const Film& film) {
  // Each q is a medium's index times the cosine of the angle in it. The far one is imaginary where
  // the wave is evanescent.
  const float near_q = at.index * at.cosine;
  const Complex squared = film.index * film.index;
  const Complex film_q =
      principal_sqrt(squared + Complex{near_q * near_q - at.index * at.index, 0});
  const float far_squared = at.far_cosine_squared();
  const float far_size = at.far_index * std::sqrt(std::fabs(far_squared));
  const Complex far_q = far_squared > 0 ? Complex{far_size, 0} : Complex{0, far_size};

  const Vec2f phase = portable_circle(film_q.re * film.waves);
  const float damping = portable_exp(-6.2831853f * film_q.im * film.waves);
  const Complex one_way{phase.x * damping, phase.y * damping};

  struct Wave {
    Complex reflected;
    float transmitted;
  };
  const auto wave = [&](Complex near, Complex middle, Complex far) {
    const Complex one{1, 0};
    const Complex first = (near - middle) / (near + middle);
    const Complex second = (middle - far) / (middle + far);
    const Complex round_trip = second * one_way * one_way;
    const Complex denominator = one + first * round_trip;
    const Complex through = (one + first) * (one + second) * one_way / denominator;
    return Wave{(first + round_trip) / denominator, std::sqrt(far.re / near.re * through.norm())};
  };
  const Wave s = wave({near_q, 0}, film_q, far_q);
  const Wave p = wave({at.cosine / at.index, 0}, film_q / squared,
                      far_q / Complex{at.far_index * at.far_index, 0});
  const bool in_phase = s.reflected.re * p.reflected.re + s.reflected.im * p.reflected.im > 0;
  const float p_size = std::sqrt(p.reflected.norm());
  return {{std::sqrt(s.reflected.norm()), in_phase ? p_size : -p_size},
          {s.transmitted, p.transmitted}};
}

}  // namespace trilume::photon
