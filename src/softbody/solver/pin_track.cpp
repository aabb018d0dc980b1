#include "softbody/solver/pin_track.h"

#include <algorithm>
#include <numbers>

namespace trilume::softbody {

PinTrack::PinTrack(Pin pin, Vec3d center) : pin_(std::move(pin)), center_(center) {
  pin_.path.insert(pin_.path.begin(), Keyframe{});
}

Keyframe PinTrack::on_path(double time) const {
  const auto after = std::ranges::upper_bound(pin_.path, time, {}, &Keyframe::time);
  const Keyframe& before = *std::prev(after);
  if (after == pin_.path.end()) return {time, before.translate, before.rotate};
  const double share = (time - before.time) / (after->time - before.time);
  return {time, before.translate + (after->translate - before.translate) * share,
          before.rotate + (after->rotate - before.rotate) * share};
}

Vec3d PinTrack::center_at(double time) const {
  return center_ + on_path(time).translate + pin_.velocity * time;
}

PinPose PinTrack::pose(double time, Vec3d frame) const {
  const Keyframe key = on_path(time);
  Matrix4 turn = Matrix4::rotation(key.rotate);
  std::uint32_t axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    turn.rows[axis][axis] -= 1;
    if (pin_.axes[axis] && time <= pin_.release) axes |= 1U << axis;
  }
  PinPose pose{Affine<float>::from(turn), axes};
  pose.move.offset =
      cast<float>(key.translate + pin_.velocity * time - frame - transform_vector(turn, center_));
  return pose;
}

double PinTrack::top_speed(double time, double radius) const {
  if (time > pin_.release) return 0;
  const double speed = length(pin_.velocity);
  const auto after = std::ranges::upper_bound(pin_.path, time, {}, &Keyframe::time);
  if (after == pin_.path.end()) return speed;
  const Keyframe& before = *std::prev(after);
  const double radians = length(after->rotate - before.rotate) * std::numbers::pi / 180;
  return speed + (length(after->translate - before.translate) + radians * radius) /
                     (after->time - before.time);
}

void PinTrack::redirect(double now, const Keyframe& target) { pin_.path = {on_path(now), target}; }

}  // namespace trilume::softbody
