#pragma once

// A homography leads to the ideal pixels of one pinhole camera, which cannot cover a fisheye's
// field. So the ideal camera is turned toward the target, and a search tries views all round.
// Homographies keep their signs from view to view: a negative depth is behind the ideal camera.

#include <vector>

#include "ar/tracking/unit_target.h"
#include "core/camera/distortion.h"
#include "vision/geometry/homography_fit.h"

namespace trilume::ar {

/// Returns the fisheye turned toward the target, whose homography leads to its ideal pixels.
Distortion<double> facing_target(const Distortion<double>& lens, const Homography& target);

/// Returns the homography from the ideal pixels of one view of a fisheye to those of another.
Homography between_views(const Distortion<double>& from, const Distortion<double>& to);

/// Does for a fisheye what `vision::cluster_homographies` does. The matches lead to the frame's
/// pixels, and the results to the lens's ideal ones.
std::vector<Homography> cluster_in_views(const Distortion<double>& lens,
                                         const std::vector<vision::AffineMatch>& matches);

}  // namespace trilume::ar
