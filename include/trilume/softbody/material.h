#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

namespace trilume::softbody {

/// How stress follows from strain in a material that neither yields nor melts. One that does is
/// linear in logarithmic strain. All agree at small strains.
enum class Law : std::uint8_t {
  /// The stable neo-Hookean law of Smith, de Goes and Kim (2018). It recovers from being turned
  /// inside out.
  neo_hookean,
  /// The St Venant-Kirchhoff law. It softens under strong compression, and stays inverted.
  stvk,
};

/// A material's constants, in SI units. Temperatures may be on any one scale.
struct Material {
  double density = 1000;
  /// Young's modulus.
  double young = 1e5;
  /// Poisson's ratio, from 0 up to, but not including, 0.5.
  double poisson = 0.3;
  Law law = Law::neo_hookean;
  /// Stiffness-proportional damping, in seconds. It resists change of shape, and leaves rigid
  /// motion alone.
  double damping = 0;

  /// The von Mises stress at which it starts to flow, and that stress's rise for each unit of
  /// plastic strain.
  double yield_stress = INFINITY;
  double hardening = 0;

  /// A bond that is stretched by more than this share of its length breaks. A material that melts
  /// cannot also have it.
  double fracture_strain = INFINITY;

  /// The thermal diffusivity, in m^2/s.
  double diffusivity = 0;
  /// It softens from the first temperature, and is liquid from the second. Give both or neither.
  double solidus = INFINITY;
  double liquidus = INFINITY;
};

std::vector<std::string_view> preset_names();

/// Returns a material by name, such as "rubber". Throws ArgumentError, naming the nearest, for any
/// other name.
Material preset(std::string_view name);

}  // namespace trilume::softbody
