#pragma once

#include <cstdint>

#include "trilume/track/corners.h"

namespace trilume {

/// Pyramidal Lucas-Kanade, with a Gaussian window, and with gain and bias matched.
struct FlowOptions {
  /// Its side: odd, from 5 to 31.
  int window = 21;
  /// Of the pyramid, the frame itself included; fewer where a side would fall under 8 pixels. Each
  /// doubles the motion that can be followed, which for one is about a third of the window.
  int levels = 4;
  /// At each level.
  int max_iterations = 30;
  /// A step shorter than this, in pixels, is the last.
  double precision = 0.01;
  /// How near to its start a point must come when it is tracked back. Infinity skips that.
  double max_backward_error = 0.5;
  /// The least score, as in `SelectedCorners`, over the window.
  double min_texture = 0.1;
};

enum class TrackStatus : std::uint8_t {
  tracked,
  left_image,
  too_little_texture,
  failed_backward_check,
  /// From a `Tracker` alone.
  changed_appearance,
};

struct TrackedPoints {
  /// For one that was not tracked, the last guess.
  Buffer<Vec2f> positions;
  Buffer<TrackStatus> status;
  /// NaN where it was not tracked back.
  Buffer<float> backward_errors;
};

/// Where the points of `first` lie in `second`, which has its size. The search starts at `guesses`
/// if there are any. Points are on the context's device. Throws ArgumentError.
TrackedPoints track_points(Context& context, const ImageView& first, const ImageView& second,
                           View<const Vec2f> points, const FlowOptions& options = {},
                           View<const Vec2f> guesses = {});

}  // namespace trilume
