#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trilume/photon/detector.h"
#include "trilume/photon/source.h"

#include "photon/optics/checks.h"
#include "photon/source/emitter.h"

namespace trilume::photon {

GivenArrays arrays_of(const PhotonView& photons);
StepArrays arrays_of(const ParticleSteps& steps);

/// Returns the first fault of a source. Its cause starts with a field's name, and its row is one of
/// the source's arrays, or -1.
std::optional<TableFault> find_fault(Context& context, const Source& source);

/// Gathers what is allowed in sources but seldom meant, to give one warning for each cause.
class SourceWarnings {
 public:
  /// Adds the places of isotropic sources or beams, which should not lie on a face.
  void add(const std::vector<Vec3d>& points);
  void add(Context& context, const PhotonView& photons);
  void add(const Geometry& geometry, const ParticleSteps& steps,
           const std::vector<StepYield>& yields);

  void warn(Context& context, const Detector& detector) const;

 private:
  std::vector<Vec3d> points_;
  bool has_ended_photons_ = false;
  bool has_dark_steps_ = false;
  Index steps_ = 0;
  Index steps_outside_ = 0;
  Index steps_unquenched_ = 0;
  /// The warning for each medium whose refractive index does not cover its Cherenkov light.
  std::map<std::uint16_t, std::string> short_indices_;
};

}  // namespace trilume::photon
