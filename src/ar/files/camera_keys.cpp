#include "ar/files/camera_keys.h"

#include <algorithm>

#include "core/text.h"
#include "io/text/spelling.h"

namespace trilume::ar {
namespace {

using Spellings = std::initializer_list<std::string_view>;

bool is_any(std::string_view key, Spellings names) {
  return std::ranges::find(names, key) != names.end();
}

bool holds_any(std::string_view key, Spellings parts) {
  return std::ranges::any_of(parts, [&](auto part) { return key.find(part) != key.npos; });
}

/// Whether a key is one of these letters and a digit, as the coefficient k1 is.
bool is_numbered(std::string_view key, std::string_view letters) {
  return key.size() == 2 && letters.find(key[0]) != letters.npos && key[1] >= '0' && key[1] <= '9';
}

/// Whether a key is that of a single coefficient, such as "k1", "d0", "xi" or "dist_k1".
bool is_coefficient(std::string_view key) {
  const std::size_t start = std::max<std::size_t>(key.size(), 2) - 2;
  return key == "xi" || is_numbered(key, "d") ||
         (is_numbered(key.substr(start), "kps") &&
          (start == 0 || holds_any(key, {"dist", "lens", "cam", "coef", "fisheye"})));
}

/// Text such as "[0.1, 0.2]" counts too.
bool is_nonzero_number(std::string_view word) {
  return word.find_first_of("+-.0123456789[(") == 0 &&
         word.substr(0, word.find_first_of("eE")).find_first_of("123456789") != word.npos;
}

}  // namespace

std::string plain_key(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '.'; });
  return letters;
}

bool nearly_matches(std::string_view key, std::string_view known) {
  const std::size_t edits = known.size() >= 10 ? 2 : known.size() >= 5 ? 1 : 0;
  return is_within_edits(key, known, edits) && !is_any(key, {"weight", "camera"}) &&
         !is_about_other_things(key);
}

bool is_about_other_things(std::string_view key) {
  return holds_any(key, {"extrinsic", "undistorted", "stdev", "stddev", "sigma", "error", "varian",
                         "uncertain", "deviation", "flags", "guess"}) ||
         key.starts_with("std") || key.ends_with("std") || key.ends_with("err");
}

DistortionHint distortion_hint(std::string_view key) {
  if (is_about_other_things(key)) return DistortionHint::none;
  if (holds_any(key, {"distor", "distco", "radial", "tangential", "prism", "kappa"}) ||
      is_any(key, {"xi", "kc", "taux", "tauy"}) || nearly_matches(key, "distortion")) {
    // Some programs write the inverse map beside the distortion.
    return holds_any(key, {"undist", "inverse"}) ? DistortionHint::weak : DistortionHint::strong;
  }
  const bool is_weak = (holds_any(key, {"dist", "coef", "fisheye", "kannala", "lens"}) &&
                        !holds_any(key, {"distan"})) ||
                       is_within_edits(key, "dist", 1) || is_numbered(key, "d") ||
                       is_any(key, {"d", "dc", "ks", "dl", "dr", "dleft", "dright", "leftd",
                                    "rightd", "params", "parameters"});
  return is_weak ? DistortionHint::weak : DistortionHint::none;
}

DistortionHint distortion_hint(std::string_view key, std::span<const std::string> words,
                               bool is_within_distortion) {
  if (std::ranges::none_of(words, is_nonzero_number) || is_about_other_things(key))
    return DistortionHint::none;
  const bool is_single = words.size() == 1;
  if (is_single && is_coefficient(key)) return DistortionHint::strong;
  if (is_single && words[0].find_first_not_of("0123456789") == std::string::npos)
    return DistortionHint::none;
  const DistortionHint hint = is_within_distortion ? DistortionHint::strong : distortion_hint(key);
  const bool is_text = is_single && words[0].find_first_of(" ,") != std::string::npos;
  return hint == DistortionHint::weak && is_single && !is_text ? DistortionHint::none : hint;
}

NamedLens lens_named(std::string_view name) {
  if (is_any(name, {"pinhole", "perspective"})) return NamedLens::projection;
  if (is_any(name, {"plumbbob", "rationalpolynomial", "radtan", "radtan8", "radialtangential",
                    "pinholeradtan", "brown", "brownconrady", "opencv", "fullopencv",
                    "simplepinhole", "simpleradial", "radial"}))
    return NamedLens::pinhole;
  if (is_any(name, {"fisheye", "opencvfisheye", "equidistant", "equi", "pinholeequi",
                    "pinholeequidistant", "kannalabrandt", "kannalabrandt4", "kannalabrandt8",
                    "kb4", "kb8", "simpleradialfisheye", "radialfisheye"}))
    return NamedLens::fisheye;
  const bool is_other =
      holds_any(name,
                {"fisheye", "equirect", "equisolid", "equidist", "kannala", "omni", "scaramuzza",
                 "doublesphere", "stereographic", "inversebrown", "ftheta", "orthographic"}) ||
      is_any(name, {"fov", "pinholefov", "ds", "ucm", "eucm", "mei", "division", "spherical"});
  return is_other ? NamedLens::other : NamedLens::unknown;
}

}  // namespace trilume::ar
