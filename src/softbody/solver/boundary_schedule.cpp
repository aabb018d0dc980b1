#include "softbody/solver/boundary_schedule.h"

#include "core/parallel/primitives.h"
#include "softbody/contact/contact.h"

namespace trilume::softbody {
namespace {

Load load_of(const BodyState& body, std::size_t number, Interval when) {
  const Force& force = body.given->forces[number];
  const double share = when.length() > 0
                           ? when.within(force.start, force.stop) / when.length()
                           : (force.start <= when.start && when.start < force.stop ? 1 : 0);
  return {relative_to(force.box, body.home),
          cast<float>(force.force * (share / body.loaded_masses[number]))};
}

template <class T>
Span<const T> row_of(const Buffer<T>& table, Index rows, Index row) {
  const Index width = table.size() / rows;
  return {table.data() + row * width, width};
}

}  // namespace

BoundarySchedule::BoundarySchedule(Context& context, const State& state, std::vector<Step> steps)
    : steps_(std::move(steps)) {
  for (const BodyState& body : state.bodies) {
    std::vector<PinPose> poses;
    std::vector<Load> loads;
    for (const Step& step : steps_) {
      for (const PinTrack& pin : body.pins)
        poses.push_back(pin.pose(step.drift.end, body.frame.at(step.drift.end)));
      for (std::size_t k = 0; k < body.loaded_masses.size(); ++k)
        loads.push_back(load_of(body, k, step.kick));
    }
    poses_.push_back(poses.empty() ? Buffer<PinPose>() : queue_upload(context, poses));
    loads_.push_back(loads.empty() ? Buffer<Load>() : queue_upload(context, loads));
  }
}

BoundaryConditions BoundarySchedule::conditions(State& state, const BodyState& body,
                                                int step) const {
  const double time = steps_[step].drift.start;
  BoundaryConditions boundary = wall_conditions(state, body, time);
  boundary.pins = row_of(poses_[body.number], std::ssize(steps_), step);
  boundary.loads = row_of(loads_[body.number], std::ssize(steps_), step);
  boundary.pairs = pairs_at(state, state.now(), time);
  return boundary;
}

}  // namespace trilume::softbody
