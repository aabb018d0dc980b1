#pragma once

// Keypoints with binary descriptors in the style of ORB (Rublee, Rabaud, Konolige and Bradski 2011,
// "ORB: an efficient alternative to SIFT or SURF"). Each corner is oriented by its intensity
// centroid, and described by 256 comparisons of brightness in a pattern that is rotated to match.
// Unlike ORB's, the corners are Shi and Tomasi's, and the pattern is not learned.

#include <vector>

#include "track/pyramid.h"
#include "track/selector.h"
#include "vision/features/descriptors_kernels.h"
#include "vision/geometry/homography.h"

namespace trilume::vision {

/// The pattern is the same in every run.
Buffer<Pattern> make_pattern(Context& context);

/// Finds and describes up to `most` corners, evenly spread, in images of one size. It neither
/// allocates nor waits for the device.
class FeatureLevel {
 public:
  FeatureLevel(Context& context, Vec2i size, int most);

  Vec2i size() const { return size_; }
  int most() const { return most_; }
  /// Returns the image that the caller fills before `describe`.
  MutableImageView image() { return sharp_.image(0); }

  /// Both arrays have `most` slots.
  void describe(Context& context, const Buffer<Pattern>& pattern, View<Keypoint> keypoints,
                View<Descriptor> descriptors);

 private:
  Vec2i size_;
  int most_;
  track::Pyramid sharp_;
  track::Pyramid smooth_;
  track::Selector selector_;
};

/// Finds and describes about `count` keypoints in images of one size, over levels that shrink by a
/// factor of sqrt(2).
class FeaturePyramid {
 public:
  FeaturePyramid(Context& context, Vec2i size, int count);

  /// The image is grey bytes on the context's device.
  void describe(Context& context, const Buffer<Pattern>& pattern, const ImageView& image);

  std::vector<FeatureLevel> levels;
  /// Both hold the slots of each level in turn.
  Buffer<Keypoint> keypoints;
  Buffer<Descriptor> descriptors;
};

struct NearestDescriptor {
  std::uint32_t index;
  /// The Hamming distance, which is over `Descriptor::bits` for a slot that holds no keypoint.
  std::uint32_t distance;
};

/// Returns the nearest of up to 2^20 `known` descriptors for each slot. Ties go to the first.
std::vector<NearestDescriptor> match_descriptors(Context& context, View<const Keypoint> keypoints,
                                                 View<const Descriptor> descriptors,
                                                 View<const Descriptor> known);

/// Returns the map from the pattern's coordinates to the pixels of the keypoint's level.
inline Homography frame_of(const Keypoint& keypoint) {
  const auto [position, axis] = keypoint;
  return Homography::affine({axis.x, -axis.y, position.x}, {axis.y, axis.x, position.y});
}

/// Rounds to whole pixels, of which each side has at least one.
Vec2i rounded_size(Point size);

}  // namespace trilume::vision
