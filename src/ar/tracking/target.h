#pragma once

// From what a caller says the target is, to a picture and a shape. All of it throws ArgumentError.

#include "ar/tracking/target_tracker.h"
#include "ar/tracking/viewer.h"

namespace trilume::ar {

/// Whatever is transparent counts as white, as it does in print.
KnownPicture learn_picture(Context& context, const ImageView& picture);
TargetShape shape_of_picture(const Context& context, const ImageView& picture,
                             const AugmenterOptions& options);

/// That they are finite, and run clockwise round a convex shape.
void require_corners(const TargetCorners& corners);
/// From the unit target to ideal pixels.
Matrix3 homography_of_corners(const TargetCorners& corners, const Calibration& camera);

}  // namespace trilume::ar
