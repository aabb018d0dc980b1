#pragma once

#include <string>

#include "trilume/mesh/shapes.h"
#include "trilume/photon/detector.h"

namespace trilume::photon {

struct PmtOptions {
  double glass_thickness = 3;
  /// These three are names of materials.
  std::string outside;
  std::string glass;
  std::string vacuum = "vacuum";
  /// The names of the surfaces between the glass and the vacuum: the photocathode where y > 0, and
  /// the back elsewhere.
  std::string photocathode;
  std::string back;
  int segments = 32;
};

/// Makes a photomultiplier that looks along +y: a sensor of two envelopes. `profile` gives the
/// outer one as (radius, y) from one end to the other, and an end that is off the axis gets a flat
/// cap. Throws ArgumentError.
Solid make_pmt(Context& context, const Outline& profile, const PmtOptions& options);

}  // namespace trilume::photon
