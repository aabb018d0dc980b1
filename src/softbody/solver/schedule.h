#pragma once

#include "softbody/state.h"

namespace trilume::softbody {

struct Interval {
  double start;
  double end;

  double length() const { return end - start; }
  /// How much of it lies between two times.
  double within(double from, double to) const {
    return maximum(minimum(end, to) - maximum(start, from), 0.0);
  }
};

struct Step {
  /// When points move, and when forces act.
  Interval drift;
  Interval kick;
};

/// The pins and forces of a block of steps, sent to the device at once.
class Schedule {
 public:
  Schedule(Context& context, const State& state, std::vector<Step> steps);

  /// With the pairs as they are now.
  Surroundings around(State& state, const BodyState& body, int step) const;

 private:
  std::vector<Step> steps_;
  /// For each body, step by step.
  std::vector<Buffer<PinPose>> poses_;
  std::vector<Buffer<Load>> loads_;
};

}  // namespace trilume::softbody
