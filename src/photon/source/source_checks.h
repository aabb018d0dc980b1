#pragma once

#include <optional>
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

// These warn of sources that are allowed, but seldom meant.

/// Warns of points that lie on a face, where rounding decides on which side they are.
void warn_of_points_on_faces(Context& context, const Detector& detector, View<const Vec3d> points);

void warn_of_ended_photons(Context& context, const PhotonView& photons);

void warn_of_steps(Context& context, const Geometry& geometry, const ParticleSteps& steps,
                   const std::vector<StepYield>& yields);

}  // namespace trilume::photon
