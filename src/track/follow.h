#pragma once

// The two passes over a frame's points, which are optical flow and the appearance check, and the
// schedules that run them on each device.

#include <string_view>

#include "trilume/track/flow.h"

#include "core/backend.h"
#include "track/window.h"

namespace trilume::track {

/// The arguments of Lucas-Kanade for `count` points, from the pyramid `first` to `second`.
struct FlowJob {
  Levels first;
  Levels second;
  Window window;
  int max_iterations;
  float precision;
  float max_backward_error;
  float min_texture;

  Index count;
  const Vec2f* points;
  Vec2f* found;
  TrackStatus* status;
  /// The initial guesses and the forward-backward errors are optional, and may be null.
  const Vec2f* guesses;
  float* backward_errors;

  void set_points(Index size, const Vec2f* starts, Vec2f* ends, TrackStatus* outcomes) {
    count = size;
    points = starts;
    found = ends;
    status = outcomes;
  }
};

/// Throws ArgumentError for an option that is out of range.
void require_options(const FlowOptions& options, std::string_view function);

/// Checks the options and makes a job that has no pyramids or points yet. Throws ArgumentError.
FlowJob flow_job(const FlowOptions& options, std::string_view function);

/// A patch is a track's template: the pixels of its window, with the margin that gradients need.
constexpr int patch_pitch = row_columns + 4;
TRILUME_HD constexpr int patch_bytes(int side) { return (side + 3) * patch_pitch; }

/// What the appearance check keeps of a track from frame to frame, beside its patch.
struct alignas(16) Appearance {
  /// The linear part of the warp: where a step along a row of the patch, and a step down a column,
  /// lead in the latest frame.
  Vec2f across;
  Vec2f down;
  /// The window's subpixel offset in the patch, and the part of it that lay inside the frame.
  Vec2f fraction;
  Extent extent;
};

struct AppearanceJob {
  Level first;
  Level second;
  Window window;
  float precision;
  float min_similarity;
  float max_correction;

  Index count;
  const Vec2f* points;
  Vec2f* found;
  TrackStatus* status;
  const std::int32_t* ages;
  /// Each track's index into `appearances` and `patches`.
  const std::uint32_t* slots;
  Appearance* appearances;
  std::uint8_t* patches;
};

void follow(Cpu on, const FlowJob& job);
void follow(Cuda on, const FlowJob& job);
void follow(Cpu on, const AppearanceJob& job);
void follow(Cuda on, const AppearanceJob& job);

}  // namespace trilume::track
