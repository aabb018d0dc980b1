#pragma once

// The five surface models, each as the probabilities of what a surface may do.

#include "photon/optics/optics_view.h"
#include "photon/optics/thin_film.h"

namespace trilume::photon {

/// They sum to 1, within rounding.
struct SurfaceOdds {
  float detect = 0;
  float absorb = 0;
  float reemit = 0;
  float diffuse = 0;
  float specular = 0;
  float pass = 0;
  /// For specular reflection, and for a film's transmission.
  BoundaryFactors factors{{-1, 1}, {1, 1}};
};

/// What is left of 1. Rounding must not open a surface that is meant to be closed.
TRILUME_INLINE float remainder_after(float sum) { return sum > 1 - 1e-6f ? 0 : 1 - sum; }

TRILUME_INLINE float degrees_of(const Incidence& at) {
  return 57.29578f * portable_acos(at.cosine);
}

TRILUME_INLINE SurfaceOdds film_odds(const Curves& curves, const Coating& coating,
                                     const Incidence& at, const Heading& heading,
                                     float wavelength) {
  const Film film{{curves.at(coating.index, wavelength), curves.at(coating.extinction, wavelength)},
                  coating.thickness / wavelength};
  SurfaceOdds odds{.factors = film_boundary(at, film)};
  const SplitField field(heading, at.normal);
  const float reflect = field.power(odds.factors.reflect);
  odds.pass = coating.opaque != 0 ? 0 : field.power(odds.factors.transmit);
  const float absorb = remainder_after(reflect + odds.pass);

  float detect = curves.at(coating.detect, wavelength);
  if (coating.detects_per_incident != 0) {
    const auto [r, t] = film_boundary({at.normal, 1, at.index, at.far_index}, film);
    detect /= maximum(1 - r.s * r.s - (coating.opaque != 0 ? 0 : t.s * t.s), 1e-6f);
  }
  odds.detect = absorb * minimum(detect, 1.0f);
  odds.absorb = absorb - odds.detect;
  odds.diffuse = reflect * curves.at(coating.diffuse, wavelength);
  odds.specular = reflect - odds.diffuse;
  return odds;
}

TRILUME_INLINE SurfaceOdds dichroic_odds(const OpticsView& optics, const Coating& coating,
                                         float degrees, float wavelength) {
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
  SurfaceOdds odds{.specular = between(row->reflect, next->reflect),
                   .pass = between(row->transmit, next->transmit)};
  odds.absorb = remainder_after(odds.specular + odds.pass);
  return odds;
}

TRILUME_INLINE SurfaceOdds surface_odds(const OpticsView& optics, const Coating& coating,
                                        const Incidence& at, const Heading& heading,
                                        float wavelength) {
  const Curves& curves = optics.curves;
  if (coating.model == Model::thin_film) return film_odds(curves, coating, at, heading, wavelength);
  if (coating.model == Model::dichroic)
    return dichroic_odds(optics, coating, degrees_of(at), wavelength);

  const float x = coating.model == Model::angular ? degrees_of(at) : wavelength;
  SurfaceOdds odds{.diffuse = curves.at(coating.diffuse, x),
                   .specular = curves.at(coating.specular, x)};
  if (coating.model == Model::angular) {
    odds.pass = curves.at(coating.transmit, x);
    odds.absorb = remainder_after(odds.diffuse + odds.specular + odds.pass);
    return odds;
  }
  odds.detect = curves.at(coating.detect, x);
  odds.absorb = curves.at(coating.absorb, x);
  odds.pass = remainder_after(odds.detect + odds.absorb + odds.diffuse + odds.specular);
  if (coating.model == Model::shifter) {
    odds.reemit = odds.absorb * curves.at(coating.reemission.probability, x);
    odds.absorb = maximum(odds.absorb - odds.reemit, 0.0f);
  }
  return odds;
}

}  // namespace trilume::photon
