#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "trilume/track/flow.h"

namespace trilume {

struct TrackerOptions {
  /// New tracks start whenever there are fewer than `corners.features`, away from the others.
  CornerOptions corners;
  FlowOptions flow;
  /// Tracks to start in the first frame, with the ids 0, 1, ... For these alone, set
  /// `corners.features` to 0.
  std::vector<Vec2f> points;

  /// Whether each track's first appearance is fitted to each frame by an affine map, which stops
  /// drift. One that has grown or shrunk by half takes its present appearance as the first.
  bool appearance_check = true;
  /// A track is lost if that fit has a lower correlation, or moves it by more pixels.
  double min_similarity = 0.8;
  double max_correction = 2;
};

/// One frame's tracks, on the tracker's device and good until its next `update`. Ids rise, and none
/// is used twice.
struct Tracks {
  /// Counts from 0.
  Index frame = -1;
  View<const std::int64_t> ids;
  View<const Vec2f> positions;
  /// In the frame before; for a new track, its position.
  View<const Vec2f> previous;
  /// In frames; 0 for a new track.
  View<const std::int32_t> ages;

  /// Those that ended with the frame before, and where they were in that.
  View<const std::int64_t> lost_ids;
  View<const Vec2f> lost_positions;
  View<const TrackStatus> lost_reasons;

  Index size() const { return ids.size(); }
};

/// Follows corners through frames of one size. It allocates nothing after the first. Its methods
/// throw ArgumentError, which leaves it as it was, and take a context on its device.
class Tracker {
 public:
  explicit Tracker(Context& context, TrackerOptions options = {});
  Tracker(Tracker&& other) noexcept;
  Tracker& operator=(Tracker&& other) noexcept;
  ~Tracker();

  Device device() const;

  /// Where new tracks may start from now on, as for `select_corners`. It is copied.
  void set_mask(Context& context, const ImageView& mask);

  /// Its work has ended when it returns.
  Tracks update(Context& context, const ImageView& frame);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume
