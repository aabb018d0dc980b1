#pragma once

// The units that the headers of tables give, and the conversions between them.

#include <cstdint>
#include <optional>
#include <string_view>

#include "trilume/core/portable.h"

namespace trilume {

enum class Dimension : std::uint8_t { ratio, length, time, angle, energy, charge, pixels };

/// A unit is `digits` times 10^`exponent` of its dimension's base unit. The two are kept apart so
/// that a metric conversion is one exact factor.
struct Unit {
  Dimension dimension = Dimension::ratio;
  double digits = 1;
  int exponent = 0;
  /// Whether this is one over that, as in 1/m.
  bool is_inverse = false;

  bool operator==(const Unit&) const = default;
};

/// Reads a unit such as "cm", "in metres", "keV", "1/m", "cm^-1" or "%". Case matters only between
/// meV and MeV.
std::optional<Unit> find_unit(std::string_view text);

struct UnitConversion {
  double times = 1;
  double per = 1;
  /// Whether the result is inversely proportional to the value, as a wavelength is to an energy.
  bool is_reciprocal = false;

  bool changes_values() const { return is_reciprocal || times != per; }
  TRILUME_HD double operator()(double value) const {
    return is_reciprocal ? times / (value * per) : value * times / per;
  }
};

/// Returns nothing between different dimensions, except that a photon's energy and an inverse
/// length each have a reciprocal conversion to a length.
std::optional<UnitConversion> find_conversion(const Unit& from, const Unit& to);

}  // namespace trilume
