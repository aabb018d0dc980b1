#pragma once

// Shi-Tomasi corner detection.
//
// Throughout this module, a frame is a single image on the CPU or on the context's device, and is
// tracked as 8-bit grey. Types other than uint8 are scaled to that range from the least to the
// greatest value seen so far, apart from a few outliers that lie far from all the rest. Pixel
// centres are whole numbers. Both devices give the same bytes.

#include "trilume/core/vec.h"
#include "trilume/image/image_view.h"

namespace trilume {

constexpr int max_track_frame_side = 1 << 15;
constexpr int max_track_features = 1 << 20;

struct CornerOptions {
  /// The largest number of corners to select.
  int features = 1000;
  /// The lowest score that a corner may have, as a fraction of the best score inside the mask.
  double quality = 0.01;
  /// The least distance between two corners, in pixels.
  double min_distance = 7;
  /// The side of the square over which the structure tensor is summed: 3, 5 or 7.
  int block_size = 3;
};

/// Corners in order of falling score. Equal scores are ordered by row, and then by column.
struct SelectedCorners {
  Buffer<Vec2f> positions;
  /// The smaller eigenvalue of the structure tensor (the mean of ∇I ∇Iᵀ over the block), in squared
  /// grey levels per pixel.
  Buffer<float> scores;
};

/// Selects corners as in Shi and Tomasi, "Good Features to Track" (CVPR 1994). Local maxima of the
/// score are taken from the best down, and one that lies within `min_distance` of a corner already
/// taken is suppressed. No corner lies within `block_size / 2 + 2` pixels of an edge, or scores
/// under 0.1. A mask is one channel of uint8, which is 0 where there must be no corner. Throws
/// ArgumentError.
SelectedCorners select_corners(Context& context, const ImageView& frame,
                               const CornerOptions& options = {}, const ImageView& mask = {});

}  // namespace trilume
