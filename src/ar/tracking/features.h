#pragma once

// Keypoints of an image at one scale.

#include "ar/tracking/algebra.h"
#include "ar/tracking/features_kernels.h"
#include "track/pyramid.h"
#include "track/selector.h"

namespace trilume::ar {

Buffer<Pattern> make_pattern(Context& context);

/// Finds and describes up to `most` corners, evenly spread, in images of one size. It neither
/// allocates nor waits for the device.
class FeatureLevel {
 public:
  FeatureLevel(Context& context, Vec2i size, int most);

  Vec2i size() const { return size_; }
  int most() const { return most_; }
  /// For the caller to fill.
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

/// From a descriptor's own axes to its level's pixels.
inline Matrix3 frame_of(const Keypoint& keypoint) {
  const auto [position, axis] = keypoint;
  return {{axis.x, -axis.y, position.x}, {axis.y, axis.x, position.y}};
}

}  // namespace trilume::ar
