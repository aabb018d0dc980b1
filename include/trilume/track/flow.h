#pragma once

#include <cstdint>

#include "trilume/track/corners.h"

namespace trilume {

constexpr int max_flow_window = 31;
constexpr int max_flow_levels = 12;

/// The options of pyramidal Lucas-Kanade optical flow. The window has Gaussian weights, and gain
/// and bias are matched, so that a change of exposure does no harm.
struct FlowOptions {
  /// The side of the window that is matched, in pixels: odd, from 5 to 31.
  int window = 21;
  /// The number of pyramid levels, counting the frame itself. There are fewer where a side would
  /// fall under 8 pixels. One level follows a motion of about a third of the window, and each
  /// further level doubles that.
  int levels = 4;
  /// The largest number of Gauss-Newton steps at each level.
  int max_iterations = 30;
  /// The search ends after a step that is shorter than this, in pixels.
  double precision = 0.01;
  /// The limit of the forward-backward check: how near to its start, in pixels, a point must come
  /// when it is tracked back. Infinity skips the check.
  double max_backward_error = 0.5;
  /// The lowest corner score, as in `SelectedCorners`, that the window may have.
  double min_texture = 0.1;
};

enum class TrackStatus : std::uint8_t {
  tracked,
  left_image,
  too_little_texture,
  failed_backward_check,
  /// Only a `Tracker` gives this status.
  changed_appearance,
};

struct TrackedPoints {
  /// Where each point lies in the second frame. A point that was lost has its last estimate.
  Buffer<Vec2f> positions;
  Buffer<TrackStatus> status;
  /// The forward-backward error in pixels, or NaN for a point that was not tracked back.
  Buffer<float> backward_errors;
};

/// Finds where the points of `first` lie in `second`, which must be of the same size. The search
/// starts at `guesses` if there are any. Points are on the context's device. Throws ArgumentError.
TrackedPoints track_points(Context& context, const ImageView& first, const ImageView& second,
                           View<const Vec2f> points, const FlowOptions& options = {},
                           View<const Vec2f> guesses = {});

}  // namespace trilume
