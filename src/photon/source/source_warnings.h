#pragma once

// Warnings about sources that are allowed, but seldom meant.

#include <vector>

#include "trilume/photon/detector.h"
#include "trilume/photon/source.h"

#include "photon/source/emitter.h"

namespace trilume::photon {

/// Warns of points that lie on a face, where rounding decides on which side they are.
void warn_of_points_on_faces(Context& context, const Detector& detector, View<const Vec3d> points);

void warn_of_ended_photons(Context& context, const PhotonView& photons);

void warn_of_steps(Context& context, const Geometry& geometry, const ParticleSteps& steps,
                   const std::vector<StepYield>& yields);

}  // namespace trilume::photon
