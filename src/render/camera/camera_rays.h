#pragma once

#include "core/camera/lens.h"
#include "spatial/ray/ray.h"

namespace trilume {

/// The rays of one view. Those of a distant camera start on a near plane, because float32 could not
/// tell their directions apart, nor the scene's corners from so far away.
struct CameraRays {
  /// With a near plane, the lens's `eye` is where the ray through `middle` starts.
  Lens lens;
  Vec2f middle;
  /// The depth of the near plane, or 0 when the rays start at the eye.
  double near_depth;

  TRILUME_INLINE Ray from_eye(float x, float y) const {
    return {lens.eye, lens.direction_through(x, y)};
  }
  TRILUME_INLINE Ray through(float x, float y) const {
    Ray ray = from_eye(x, y);
    if (near_depth != 0) {
      const auto depth = static_cast<float>(near_depth);
      ray.origin +=
          lens.per_column * depth * (x - middle.x) + lens.per_row * depth * (y - middle.y);
    }
    return ray;
  }
  TRILUME_INLINE float depth_at(float t) const {
    return near_depth != 0 ? static_cast<float>(near_depth + t) : t;
  }
};

}  // namespace trilume
