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

/// The most photons in a run.
constexpr Index max_photons = 1'000'000'000'000'000;

/// Points that emit unpolarised light equally in all directions.
struct Isotropic {
  /// Each position is an event of its own, numbered from `event`.
  std::vector<Vec3d> positions{{}};
  /// How many photons each position emits.
  Index photons = 0;
  Distribution wavelength;
  Distribution time;
  std::int32_t event = 0;
};

/// Parallel light from a disc.
struct Beam {
  Vec3d position{};
  Vec3d direction{};
  /// Only the component perpendicular to the direction counts. Without it, each photon's is random.
  std::optional<Vec3d> polarization;
  /// The radius of the disc that the photons start from.
  double radius = 0;
  Index photons = 0;
  Distribution wavelength;
  Distribution time;
  std::int32_t event = 0;
};

struct GivenPhotons {
  PhotonView photons;
  /// How many times each photon is emitted.
  Index copies = 1;
  /// An optional owner, which keeps the arrays alive.
  std::shared_ptr<const void> owner;
};

/// The straight steps of charged particles, on the context's device. They make Cherenkov light and
/// scintillate. `start` and `end` are needed, and `beta` or `energy`; any other may be empty.
struct ParticleSteps {
  View<const Vec3d> start;
  View<const Vec3d> end;
  /// The speed as a fraction of light's. A step with a beta of 0 takes no time.
  View<const float> beta;
  /// The energy deposited, in MeV.
  View<const float> energy;
  /// The time at the start of the step.
  View<const double> time;
  /// The particle's charge, in elementary charges. It is 1 without this array.
  View<const float> charge;
  View<const std::int32_t> event;
  /// The name of the material of all steps. Without it, each has the material at its midpoint.
  std::string material;
  /// The range of wavelengths in which Cherenkov light is made.
  double min_wavelength = 200;
  double max_wavelength = 800;
  /// An optional owner, which keeps the arrays alive.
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
