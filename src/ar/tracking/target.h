#pragma once

// Turns the caller's target into a template and a shape. Every function throws ArgumentError.

#include "ar/tracking/camera_estimator.h"
#include "ar/tracking/target_tracker.h"

namespace trilume::ar {

/// Whatever is transparent counts as white, as it does in print.
TargetTemplate template_of_picture(Context& context, const ImageView& picture);
TargetShape shape_of_picture(const Context& context, const ImageView& picture,
                             const AugmenterOptions& options);

/// Returns the homography from the unit target to ideal pixels.
Homography homography_of_corners(const TargetCorners& corners, const Calibration& camera);

}  // namespace trilume::ar
