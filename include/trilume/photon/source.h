#pragma once

// Where photons come from. Sources that name one event share it, in their order.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "trilume/photon/photons.h"
#include "trilume/photon/table.h"

namespace trilume::photon {

struct Isotropic {
  /// Each is an event of its own, numbered from `event`.
  std::vector<Vec3d> positions{{}};
  /// From each position.
  Index photons = 0;
  Distribution wavelength;
  Distribution time;
  std::int32_t event = 0;
};

struct Beam {
  Vec3d position{};
  Vec3d direction{};
  /// Its part across the direction counts. Without it, each photon's is random.
  std::optional<Vec3d> polarization;
  /// Of the disc that it starts from.
  double radius = 0;
  Index photons = 0;
  Distribution wavelength;
  Distribution time;
  std::int32_t event = 0;
};

struct GivenPhotons {
  PhotonView photons;
  /// How many times each is emitted.
  Index copies = 1;
  /// May keep the arrays alive.
  std::shared_ptr<const void> owner;
};

/// The straight steps of charged particles, on the context's device. They make Cherenkov light and
/// scintillate. `start` and `end` are needed, and `beta` or `energy`; any other may be empty.
struct ParticleSteps {
  View<const Vec3d> start;
  View<const Vec3d> end;
  /// Speed as a share of light's. A step of 0 takes no time.
  View<const float> beta;
  /// Deposited, in MeV.
  View<const float> energy;
  /// At the start.
  View<const double> time;
  /// In elementary charges; 1 without it.
  View<const float> charge;
  View<const std::int32_t> event;
  /// Without it, the material at each step's middle.
  std::string material;
  /// The range of Cherenkov light.
  double min_wavelength = 200;
  double max_wavelength = 800;
  /// May keep the arrays alive.
  std::shared_ptr<const void> owner;
};

using Source = std::variant<Isotropic, Beam, GivenPhotons, ParticleSteps>;

/// Makes the isotropic sources and beams emit `photons` between them, in their present proportions.
/// A source of many positions counts once. Throws ArgumentError when there is none.
void set_photon_count(std::vector<Source>& sources, Index photons);

/// These two read NPY or CSV files, and throw FileError.
GivenPhotons load_photons(Context& context, const std::filesystem::path& path);
ParticleSteps load_steps(Context& context, const std::filesystem::path& path);

}  // namespace trilume::photon
