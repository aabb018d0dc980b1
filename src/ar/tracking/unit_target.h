#pragma once

// The unit target is the square from -1 to 1, with y down, whose corners are the centres of the
// picture's corner pixels. Tracking estimates the homography from it to a frame's ideal pixels,
// which are those of a camera with no distortion.

#include "vision/geometry/homography.h"

namespace trilume::ar {

using vision::Homography;
using vision::Point;
using vision::Quad;
using vision::unit_corners;

}  // namespace trilume::ar
