#include "io/table/units.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <string>

#include "core/text.h"

namespace trilume {
namespace {

struct UnitSpellings {
  /// The lower-case spellings, with blanks between them. One of four letters or more may also have
  /// a plural s.
  std::string_view words;
  Unit unit;
};

constexpr double degrees_per_radian = 180 / std::numbers::pi;

/// The base units are the metre, the second, the degree, the electronvolt and the elementary
/// charge. The micro sign and the Greek mu look alike, as do the angstrom sign and the ringed A.
constexpr auto known_units = std::to_array<UnitSpellings>({
    {"km kilometre kilometer", {Dimension::length, 1, 3}},
    {"m metre meter", {Dimension::length}},
    {"dm decimetre decimeter", {Dimension::length, 1, -1}},
    {"cm centimetre centimeter", {Dimension::length, 1, -2}},
    {"mm millimetre millimeter", {Dimension::length, 1, -3}},
    {"um \u00B5m \u03BCm micron micrometre micrometer", {Dimension::length, 1, -6}},
    {"nm nanometre nanometer", {Dimension::length, 1, -9}},
    {"a aa \u00C5 \u00E5 \u212B angstrom angstroem", {Dimension::length, 1, -10}},
    {"pm picometre picometer", {Dimension::length, 1, -12}},
    {"in inch inches", {Dimension::length, 254, -4}},
    {"ft foot feet", {Dimension::length, 3048, -4}},
    {"usft ftus ussurveyfoot ussurveyfeet", {Dimension::length, 1200.0 / 3937}},
    {"yd yard", {Dimension::length, 9144, -4}},
    {"h hour", {Dimension::time, 3600}},
    {"min minute", {Dimension::time, 60}},
    {"s sec secs second", {Dimension::time}},
    {"ms msec millisecond", {Dimension::time, 1, -3}},
    {"us \u00B5s \u03BCs usec microsecond", {Dimension::time, 1, -6}},
    {"ns nsec nanosecond", {Dimension::time, 1, -9}},
    {"ps psec picosecond", {Dimension::time, 1, -12}},
    {"fs femtosecond", {Dimension::time, 1, -15}},
    {"deg degs degree \u00B0 \u00BA", {Dimension::angle}},
    {"rad rads radian", {Dimension::angle, degrees_per_radian}},
    {"mrad milliradian", {Dimension::angle, degrees_per_radian, -3}},
    {"ev electronvolt", {Dimension::energy}},
    {"kev", {Dimension::energy, 1, 3}},
    {"mev", {Dimension::energy, 1, 6}},
    {"gev", {Dimension::energy, 1, 9}},
    {"tev", {Dimension::energy, 1, 12}},
    {"j joule", {Dimension::energy, 1 / 1.602176634, 19}},
    {"e e+ eplus", {Dimension::charge}},
    {"px pix pixel", {Dimension::pixels}},
    {"1 fraction unitless dimensionless v/c", {Dimension::ratio}},
    {"% pct percent percentage", {Dimension::ratio, 1, -2}},
    {"\u2030 permille", {Dimension::ratio, 1, -3}},
    {"ppm", {Dimension::ratio, 1, -6}},
});

/// Planck's constant times the speed of light, in eV nm.
constexpr double planck_times_c = 1239.8419843320026;

std::optional<Unit> find_simple_unit(std::string_view text) {
  if (text == "meV") return Unit{Dimension::energy, 1, -3};
  std::string plain = lower_case(text);
  std::erase(plain, ' ');
  // Reading one header asks hundreds of times, so the spellings are split only once.
  static const std::map<std::string_view, Unit> by_spelling = [] {
    std::map<std::string_view, Unit> units;
    for (auto [words, unit] : known_units) {
      while (!words.empty()) units.emplace(take_word(words), unit);
    }
    return units;
  }();
  auto found = by_spelling.find(plain);
  if (found == by_spelling.end() && plain.size() > 4 && plain.ends_with('s'))
    found = by_spelling.find(std::string_view(plain).substr(0, plain.size() - 1));
  return found == by_spelling.end() ? std::nullopt : std::optional(found->second);
}

/// Returns the conversion whose factor is `times / per` times 10^`exponent`.
UnitConversion scaled_by(double times, double per, int exponent, bool is_reciprocal) {
  for (; exponent > 0; --exponent) times *= 10;
  for (; exponent < 0; ++exponent) per *= 10;
  return {times, per, is_reciprocal};
}

}  // namespace

std::optional<Unit> find_unit(std::string_view text) {
  text = trimmed(text);
  if (lower_case(text).starts_with("in ")) text = trimmed(text.substr(3));
  if (const std::optional<Unit> unit = find_simple_unit(text)) return unit;
  const std::string plain = lower_case(text);
  std::optional<Unit> unit;
  for (const std::string_view before : {"1/", "1 /", "/", "per ", "inv "}) {
    if (plain.starts_with(before)) unit = find_simple_unit(text.substr(before.size()));
  }
  for (const std::string_view after : {"-1", "^-1", "**-1", "^{-1}", "\u207B\u00B9", "\u22121"}) {
    if (!unit && plain.ends_with(after))
      unit = find_simple_unit(text.substr(0, text.size() - after.size()));
  }
  if (!unit || unit->dimension == Dimension::ratio) return std::nullopt;
  unit->is_inverse = true;
  return unit;
}

std::optional<UnitConversion> find_conversion(const Unit& from, const Unit& to) {
  if (from.dimension == to.dimension && !from.is_inverse)
    return scaled_by(from.digits, to.digits, from.exponent - to.exponent, false);
  if (to.dimension != Dimension::length) return std::nullopt;
  if (from.dimension == Dimension::length)
    return scaled_by(from.digits, to.digits, from.exponent - to.exponent, true);
  if (from.dimension != Dimension::energy || from.is_inverse) return std::nullopt;
  return scaled_by(planck_times_c, from.digits * to.digits, -9 - from.exponent - to.exponent, true);
}

}  // namespace trilume
