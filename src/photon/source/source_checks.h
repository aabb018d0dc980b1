#pragma once

#include <optional>
#include <string>

#include "trilume/photon/source.h"

#include "photon/optics/table_checks.h"
#include "photon/source/emitter.h"

namespace trilume::photon {

GivenArrays arrays_of(const PhotonView& photons);
StepArrays arrays_of(const ParticleSteps& steps);

/// Returns the first fault of a source. Its cause starts with a field's name, and its row is one of
/// the source's arrays, or -1.
std::optional<TableFault> find_fault(Context& context, const Source& source);

}  // namespace trilume::photon
