#pragma once

// Frames, here and in the rest of this module, are single images on the CPU or on the context's
// device, and are tracked as 8-bit grey. Other types than uint8 are stretched to that from the
// least to the greatest value so far, but for a few that lie far from all the rest. Pixel centres
// are whole numbers. Both devices give the same bytes.

#include "trilume/core/vec.h"
#include "trilume/image/image_view.h"

namespace trilume {

constexpr int max_track_frame_side = 1 << 15;
constexpr int max_track_features = 1 << 20;

struct CornerOptions {
  /// The most that there may be.
  int features = 1000;
  /// The least score, as a share of the best one inside the mask.
  double quality = 0.01;
  /// In pixels.
  double min_distance = 7;
  /// The side of the square that a score is taken over: 3, 5 or 7.
  int block_size = 3;
};

/// The best first; of equal ones, the upper and then the left.
struct SelectedCorners {
  Buffer<Vec2f> positions;
  /// The smaller eigenvalue of the mean gradient matrix, in squared grey levels for each pixel.
  Buffer<float> scores;
};

/// Shi and Tomasi's corners, taken from the best down unless one that is taken lies too near. None
/// lies within `block_size / 2 + 2` pixels of an edge, or scores under 0.1. A mask is one channel
/// of uint8, and 0 where there must be none. Throws ArgumentError.
SelectedCorners select_corners(Context& context, const ImageView& frame,
                               const CornerOptions& options = {}, const ImageView& mask = {});

}  // namespace trilume
