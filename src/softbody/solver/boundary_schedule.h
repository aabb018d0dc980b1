#pragma once

#include "softbody/state.h"

namespace trilume::softbody {

struct Interval {
  double start;
  double end;

  double length() const { return end - start; }
  /// Returns how much of it lies between two times.
  double within(double from, double to) const {
    return maximum(minimum(end, to) - maximum(start, from), 0.0);
  }
};

struct Step {
  /// The points move during `drift`, and the forces act during `kick`.
  Interval drift;
  Interval kick;
};

/// The pins and forces of a block of steps, sent to the device at once.
class BoundarySchedule {
 public:
  BoundarySchedule(Context& context, const State& state, std::vector<Step> steps);

  /// Returns a body's conditions in one of the steps, with the contact pairs as they are now.
  BoundaryConditions conditions(State& state, const BodyState& body, int step) const;

 private:
  std::vector<Step> steps_;
  /// Each body has a buffer, with a row for each step.
  std::vector<Buffer<PinPose>> poses_;
  std::vector<Buffer<Load>> loads_;
};

}  // namespace trilume::softbody
