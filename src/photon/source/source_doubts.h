#pragma once

// Warnings of sources that are allowed, but seldom meant.

#include <vector>

#include "trilume/photon/detector.h"
#include "trilume/photon/source.h"

#include "photon/source/emitter.h"

namespace trilume::photon {

/// Rounding decides on which side of a face such a point lies.
void warn_of_points_on_faces(Context& context, const Detector& detector, View<const Vec3d> points);

void warn_of_ended_photons(Context& context, const PhotonView& photons);

void warn_of_steps(Context& context, const Geometry& geometry, const ParticleSteps& steps,
                   const std::vector<StepLight>& lights);

}  // namespace trilume::photon
