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
  /// Points at which tracks start in the first frame, with the ids 0, 1, ... To follow only these,
  /// set `corners.features` to 0.
  std::vector<Vec2f> points;

  /// Whether each track's first appearance is fitted to every frame by an affine map, which stops
  /// drift. A track that has grown or shrunk by a factor of 1.5 takes its present appearance as the
  /// first.
  bool appearance_check = true;
  /// A track is lost if the normalised cross-correlation of that fit is lower than this.
  double min_similarity = 0.8;
  /// A track is also lost if that fit moves it by more than this many pixels.
  double max_correction = 2;
};

/// The `features` of a user who has not chosen a number: one who gives points follows only those.
constexpr int default_features(bool has_points) {
  return has_points ? 0 : CornerOptions{}.features;
}

/// Throws ArgumentError for an option that is out of range.
void validate(const TrackerOptions& options);

/// One frame's tracks, in order of id. No id is used twice. The views are on the tracker's device,
/// and are valid until its next `update`.
struct Tracks {
  /// The frame's number, counted from 0.
  Index frame = -1;
  View<const std::int64_t> ids;
  View<const Vec2f> positions;
  /// Each track's position in the frame before. A new track has its present position.
  View<const Vec2f> previous;
  /// Each track's age in frames, which is 0 for a new track.
  View<const std::int32_t> ages;

  /// The tracks that were last seen in the frame before, where they were in it, and why they ended.
  View<const std::int64_t> lost_ids;
  View<const Vec2f> lost_positions;
  View<const TrackStatus> lost_reasons;

  Index size() const { return ids.size(); }
};

/// A Kanade-Lucas-Tomasi (KLT) tracker, which follows corners through frames of one size. It
/// allocates nothing after the first frame. Its methods take a context on its device, and throw
/// ArgumentError, which leaves the tracker as it was.
class Tracker {
 public:
  explicit Tracker(Context& context, TrackerOptions options = {});
  Tracker(Tracker&& other) noexcept;
  Tracker& operator=(Tracker&& other) noexcept;
  ~Tracker();

  Device device() const;

  /// Sets where new tracks may start from now on, as for `select_corners`. The mask is copied.
  void set_mask(Context& context, const ImageView& mask);

  /// Tracks into the next frame. The device's work has ended when it returns.
  Tracks update(Context& context, const ImageView& frame);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume
