#pragma once

// The five surface models, each as the probabilities of what a surface may do.

#include "photon/optics/optics_view.h"
#include "photon/optics/thin_film.h"

namespace trilume::photon {

/// The probabilities of a photon's outcomes at a surface, which sum to 1 within rounding.
struct SurfaceProbabilities {
  float detect = 0;
  float absorb = 0;
  float reemit = 0;
  float diffuse = 0;
  float specular = 0;
  /// The probability of going on to the bare boundary; for a film, of being transmitted.
  float pass = 0;
  /// The amplitudes for specular reflection, and for a film's transmission.
  BoundaryAmplitudes amplitudes{{-1, 1}, {1, 1}};
};

/// Returns 1 - sum, or 0 within rounding, which must not open a surface that is meant to be closed.
TRILUME_INLINE float remainder_after(float sum) { return sum > 1 - 1e-6f ? 0 : 1 - sum; }

TRILUME_INLINE float degrees_of(const Incidence& at) {
  return 57.29578f * portable_acos(at.cosine);
}

/// A film absorbs A = 1 - R - T, and detects a fraction of that. A `detect` that is given for
/// incident light is first divided by A at normal incidence.
TRILUME_INLINE SurfaceProbabilities film_probabilities(const Curves& curves, const Coating& coating,
                                                       const Incidence& at,
                                                       const PolarizedDirection& heading,
                                                       float wavelength) {
  const Film film{{curves.at(coating.index, wavelength), curves.at(coating.extinction, wavelength)},
                  coating.thickness / wavelength};
  SurfaceProbabilities probability{.amplitudes = airy_amplitudes(at, film)};
  const JonesVector field(heading, at.normal);
  const float reflect = field.power(probability.amplitudes.reflect);
  probability.pass = coating.opaque != 0 ? 0 : field.power(probability.amplitudes.transmit);
  const float absorb = remainder_after(reflect + probability.pass);

  float detect = curves.at(coating.detect, wavelength);
  if (coating.detects_per_incident != 0) {
    const auto [r, t] = airy_amplitudes({at.normal, 1, at.index, at.far_index}, film);
    detect /= maximum(1 - r.s * r.s - (coating.opaque != 0 ? 0 : t.s * t.s), 1e-6f);
  }
  probability.detect = absorb * minimum(detect, 1.0f);
  probability.absorb = absorb - probability.detect;
  probability.diffuse = reflect * curves.at(coating.diffuse, wavelength);
  probability.specular = reflect - probability.diffuse;
  return probability;
}

/// Interpolates linearly in the angle between the two nearest rows.
TRILUME_INLINE SurfaceProbabilities dichroic_probabilities(const OpticsView& optics,
                                                           const Coating& coating, float degrees,
                                                           float wavelength) {
  const DichroicRow* row = optics.dichroic_rows + coating.first_row;
  const DichroicRow* last = row + coating.rows - 1;
  while (row != last && row[1].degrees.start <= degrees) ++row;
  const DichroicRow* next = row == last ? row : row + 1;
  const float along = row == last ? 0
                                  : maximum(degrees - row->degrees.start, 0.0f) /
                                        (next->degrees.start - row->degrees.start);
  const auto between = [&](Curve from, Curve to) {
    return std::fma(optics.curves.at(to, wavelength), along,
                    optics.curves.at(from, wavelength) * (1 - along));
  };
  SurfaceProbabilities probability{.specular = between(row->reflect, next->reflect),
                                   .pass = between(row->transmit, next->transmit)};
  probability.absorb = remainder_after(probability.specular + probability.pass);
  return probability;
}

TRILUME_INLINE SurfaceProbabilities surface_probabilities(const OpticsView& optics,
                                                          const Coating& coating,
                                                          const Incidence& at,
                                                          const PolarizedDirection& heading,
                                                          float wavelength) {
  const Curves& curves = optics.curves;
  if (coating.model == SurfaceModel::thin_film)
    return film_probabilities(curves, coating, at, heading, wavelength);
  if (coating.model == SurfaceModel::dichroic)
    return dichroic_probabilities(optics, coating, degrees_of(at), wavelength);

  const float x = coating.model == SurfaceModel::angular ? degrees_of(at) : wavelength;
  SurfaceProbabilities probability{.diffuse = curves.at(coating.diffuse, x),
                                   .specular = curves.at(coating.specular, x)};
  if (coating.model == SurfaceModel::angular) {
    probability.pass = curves.at(coating.transmit, x);
    probability.absorb =
        remainder_after(probability.diffuse + probability.specular + probability.pass);
    return probability;
  }
  probability.detect = curves.at(coating.detect, x);
  probability.absorb = curves.at(coating.absorb, x);
  probability.pass = remainder_after(probability.detect + probability.absorb + probability.diffuse +
                                     probability.specular);
  if (coating.model == SurfaceModel::shifter) {
    probability.reemit = probability.absorb * curves.at(coating.reemission.probability, x);
    probability.absorb = maximum(probability.absorb - probability.reemit, 0.0f);
  }
  return probability;
}

}  // namespace trilume::photon
