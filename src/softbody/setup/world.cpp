#include "trilume/softbody/world.h"

#include <algorithm>

namespace trilume::softbody {

Index frame_count(const World& world) {
  const double frames = std::ceil(world.duration * world.fps - 1e-6);
  return static_cast<Index>(std::clamp(frames, world.duration > 0 ? 1.0 : 0.0, 1e15)) + 1;
}

double frame_time(const World& world, Index frame) {
  return frame + 1 >= frame_count(world) ? world.duration : static_cast<double>(frame) / world.fps;
}

}  // namespace trilume::softbody
