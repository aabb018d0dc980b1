#pragma once

// What materials and surfaces do to light. A probability that is left out is 0.

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "trilume/photon/table.h"

namespace trilume::photon {

/// One absorber in a material, such as a scintillator's fluor.
struct Component {
  Table absorption_length;
  /// The probability that what it absorbs is emitted again, with a wavelength from `spectrum`.
  Table reemit;
  std::optional<Distribution> spectrum;
  Distribution delay;
};

struct Scintillation {
  /// The mean number of photons for each MeV deposited, before quenching.
  double light_yield = 0;
  /// Birks's constant, in mm/MeV.
  double birks = 0;
  Distribution spectrum;
  Distribution delay;
};

struct Material {
  Table refractive_index = 1;
  /// The index that sets the group velocity. Without it, n - wavelength * dn/dwavelength is used.
  Table group_index;
  /// The absorption length of the whole material, components included. Without it, only the
  /// components absorb.
  Table absorption_length;
  /// The mean free path for Rayleigh scattering, which is infinite without it.
  Table scattering_length;
  std::vector<Component> components;
  std::optional<Scintillation> scintillation;
};

/// A surface with four probabilities. A photon that meets none of those fates goes on to the bare
/// boundary, where Fresnel's equations apply.
struct PlainSurface {
  Table detect;
  Table absorb;
  Table diffuse;
  Table specular;
};

/// A film with the index `refractive_index` + i `extinction`, such as a photocathode.
struct ThinFilm {
  /// What `detect` is a fraction of: the light that the film absorbs, or the light that arrives at
  /// normal incidence.
  enum class DetectPer : std::uint8_t { absorbed, incident };

  Table refractive_index;
  Table extinction;
  double thickness_nm = 0;
  Table detect;
  DetectPer detect_per = DetectPer::absorbed;
  /// The fraction of the reflected light that is diffuse.
  Table diffuse;
  /// Whether it absorbs what it would transmit.
  bool opaque = false;
};

/// A surface that re-emits absorbed light at other wavelengths. A photon that it neither absorbs
/// nor reflects goes on to the bare boundary.
struct WavelengthShifter {
  Table absorb;
  Table diffuse;
  Table specular;
  /// The probability that what it absorbs is emitted again, to either side.
  Table reemit;
  std::optional<Distribution> spectrum;
  Distribution delay;
};

/// A filter whose probabilities are interpolated linearly in the angle of incidence between its
/// rows. What it neither reflects nor transmits is absorbed.
struct Dichroic {
  struct Row {
    double degrees = 0;
    Table reflect;
    Table transmit;
  };
  std::vector<Row> rows;
};

/// A surface whose tables run over the angle of incidence, in degrees. What it neither reflects nor
/// transmits is absorbed.
struct AngularSurface {
  Table transmit;
  Table diffuse;
  Table specular;
};

/// A surface acts on both sides of its triangles.
using Surface = std::variant<PlainSurface, ThinFilm, WavelengthShifter, Dichroic, AngularSurface>;

/// What a type of channel makes of each photon that it accepts.
struct Response {
  /// The offset, such as a transit time, that is added to the photon's time.
  Distribution time_offset = 0;
  Distribution charge = 1;
};

}  // namespace trilume::photon
