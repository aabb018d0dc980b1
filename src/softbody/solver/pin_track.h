#pragma once

#include "trilume/softbody/world.h"

#include "softbody/solver/boundary_conditions.h"

namespace trilume::softbody {

/// Where a pin is at any time. Places are relative to the middle of its body's mesh.
class PinTrack {
 public:
  PinTrack(Pin pin, Vec3d center);

  /// `frame` is the offset of the body's frame at that time.
  PinPose pose(double time, Vec3d frame) const;
  Vec3d center_at(double time) const;
  /// Returns the highest speed of the points within `radius` of the centre.
  double top_speed(double time, double radius) const;

  /// Replaces the rest of the path by one move to `target`.
  void redirect(double now, const Keyframe& target);

 private:
  Keyframe on_path(double time) const;

  /// Its path starts with a keyframe that is not in the future.
  Pin pin_;
  Vec3d center_;
};

}  // namespace trilume::softbody
