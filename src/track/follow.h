#pragma once

// The two passes over a frame's points, and their schedules.

#include <string_view>

#include "trilume/track/flow.h"

#include "core/backend.h"
#include "track/window.h"

namespace trilume::track {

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
  /// These two may be null.
  const Vec2f* guesses;
  float* backward_errors;
};

/// With no pyramids or points yet. Throws ArgumentError.
FlowJob flow_job(const FlowOptions& options, std::string_view function);

/// A patch holds the pixels that a window's slopes are taken from.
constexpr int patch_pitch = row_columns + 4;
TRILUME_HD constexpr int patch_bytes(int side) { return (side + 3) * patch_pitch; }

struct alignas(16) Appearance {
  /// Where a step along a row of the patch, and one down a column, lead in the last frame.
  Vec2f across;
  Vec2f down;
  /// Of the window in the patch.
  Vec2f past;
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
  /// Each track's place in the other two.
  const std::uint32_t* slots;
  Appearance* appearances;
  std::uint8_t* patches;
};

void follow(Cpu on, const FlowJob& job);
void follow(Cuda on, const FlowJob& job);
void follow(Cpu on, const AppearanceJob& job);
void follow(Cuda on, const AppearanceJob& job);

}  // namespace trilume::track
