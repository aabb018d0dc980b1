#include "support/tank.h"

#include <numbers>

#include "trilume/mesh/shapes.h"

namespace trilume {

photon::Geometry make_tank(Context& context) {
  constexpr int sensors = 10'000;
  std::vector<photon::Placement> lattice;
  for (int i = 0; i < sensors; ++i) {
    const double z = 1 - (2.0 * i + 1) / sensors;
    const double angle = 2 * std::numbers::pi * i / std::numbers::phi;
    const double ring = std::sqrt(1 - z * z);
    lattice.push_back(
        {Matrix4::translation(Vec3d{ring * std::cos(angle), ring * std::sin(angle), z} * 7500)});
  }
  const auto share = [](Mesh mesh) { return std::make_shared<const Mesh>(std::move(mesh)); };
  photon::Geometry tank;
  tank.materials["water"] = {
      .refractive_index = 1.33, .absorption_length = 5e4, .scattering_length = 5e4};
  tank.materials["glass"] = {.refractive_index = 1.5};
  tank.surfaces["wall"] = photon::PlainSurface{.absorb = 0.5, .diffuse = 0.5};
  tank.surfaces["cathode"] = photon::PlainSurface{.detect = 0.25, .absorb = 0.75};
  tank.solids = {{"wall", share(make_icosphere(context, 8000, 6)), "water", "vacuum", "wall"},
                 {"glass", share(make_sphere(context, 100, 25, 21)), "glass", "water", "", lattice},
                 {"cathode", share(make_sphere(context, 95, 25, 21)), "vacuum", "glass", "cathode",
                  lattice, true}};
  return tank;
}

photon::Isotropic tank_flash(Index photons) { return {.photons = photons, .wavelength = 400}; }

}  // namespace trilume
