#pragma once

// Materials and surfaces as kernels see them. No record has padding, so its bytes can be hashed.

#include "photon/optics/curve.h"

namespace trilume::photon {

/// A `Material`.
struct Medium {
  Curve index;
  Curve group_index;
  Curve absorption_length;
  Curve scattering_length;
  /// The inverse cumulative distributions of the scintillation's wavelength and delay.
  Curve spectrum;
  Curve delay;
  float light_yield;
  float birks;
  std::uint32_t first_absorber;
  std::uint16_t absorbers;
  /// Whether the absorbers' sum takes the place of `absorption_length`.
  std::uint16_t sums_absorbers;
};

struct Reemission {
  Curve probability;
  Curve spectrum;
  Curve delay;
};

/// A `Component` of a material.
struct Absorber {
  Curve absorption_length;
  Reemission reemission;
};

/// The values are in the order of `Surface`'s alternatives.
enum class SurfaceModel : std::uint32_t { plain, thin_film, shifter, dichroic, angular };

/// A `Surface`. Each model uses only the fields that its public type has.
struct Coating {
  SurfaceModel model;
  float thickness;
  std::uint32_t first_row;
  std::uint16_t rows;
  std::uint8_t opaque;
  std::uint8_t detects_per_incident;
  Curve detect;
  Curve absorb;
  Curve diffuse;
  Curve specular;
  Curve transmit;
  Curve index;
  Curve extinction;
  Reemission reemission;
};

struct DichroicRow {
  /// The angle of incidence, as a constant curve so that the record has no padding.
  Curve degrees;
  Curve reflect;
  Curve transmit;
};

struct OpticsView {
  Curves curves;
  const Medium* media;
  const Absorber* absorbers;
  const Coating* coatings;
  const DichroicRow* dichroic_rows;
};

}  // namespace trilume::photon
