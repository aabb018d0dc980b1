#include "trilume/softbody/material.h"

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume::softbody {
namespace {

struct Preset {
  std::string_view name;
  Material material;
};

// docs/soft-bodies.md says which of these are true to life.
const Preset presets[] = {
    {"rubber", {.density = 1100, .young = 1e6, .poisson = 0.47, .damping = 1e-5}},
    {"jelly", {.density = 1050, .young = 2e4, .poisson = 0.45, .damping = 1e-4}},
    {"foam", {.density = 50, .young = 3e4, .poisson = 0.1, .damping = 1e-4}},
    {"clay",
     {.density = 1700,
      .young = 2e6,
      .poisson = 0.4,
      .damping = 2e-5,
      .yield_stress = 2e4,
      .hardening = 1e4}},
    {"brittle",
     {.density = 1500, .young = 2e7, .poisson = 0.2, .damping = 2e-6, .fracture_strain = 0.02}},
    {"wax",
     {.density = 900,
      .young = 3e5,
      .poisson = 0.35,
      .damping = 5e-5,
      .yield_stress = 2e4,
      .diffusivity = 2e-4,
      .solidus = 45,
      .liquidus = 60}},
    {"nylon", {.density = 1140, .young = 2.8e9, .poisson = 0.39, .yield_stress = 70e6}},
    {"aluminium",
     {.density = 2700, .young = 69e9, .poisson = 0.33, .yield_stress = 276e6, .hardening = 0.5e9}},
    {"steel",
     {.density = 7850, .young = 200e9, .poisson = 0.3, .yield_stress = 250e6, .hardening = 1e9}},
};

}  // namespace

std::vector<std::string_view> preset_names() {
  std::vector<std::string_view> names;
  for (const Preset& known : presets) names.push_back(known.name);
  return names;
}

Material preset(std::string_view name) {
  for (const Preset& known : presets) {
    if (known.name == name) return known.material;
  }
  throw ArgumentError(describe_unknown("material", name, preset_names()));
}

}  // namespace trilume::softbody
