#include "trilume/softbody/world.h"

#include <algorithm>

#include "trilume/softbody/options.h"

namespace trilume::softbody {

std::optional<std::array<bool, 3>> axes_from_text(std::string_view text) {
  if (text.empty() || text.find_first_not_of("xyz") != std::string_view::npos) return std::nullopt;
  const auto has = [&](char axis) { return text.find(axis) != std::string_view::npos; };
  return std::array{has('x'), has('y'), has('z')};
}

Index frame_count(const World& world) {
  const double frames = std::ceil(world.duration * world.fps - 1e-6);
  return static_cast<Index>(std::clamp(frames, world.duration > 0 ? 1.0 : 0.0, 1e15)) + 1;
}

double frame_time(const World& world, Index frame) {
  return frame + 1 >= frame_count(world) ? world.duration : static_cast<double>(frame) / world.fps;
}

}  // namespace trilume::softbody
