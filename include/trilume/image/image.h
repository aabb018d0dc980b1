#pragma once

#include "trilume/core/buffer.h"

namespace trilume {

/// Pixels on a device: top row first, channels interleaved, rows packed.
template <class T>
class Image {
 public:
  Image() = default;
  /// The pixels are not initialised. Throws OutOfMemory.
  Image(Context& context, int width, int height, int channels)
      : values_(context, Index{width} * height * channels),
        width_(width),
        height_(height),
        channels_(channels) {}

  int width() const { return width_; }
  int height() const { return height_; }
  int channels() const { return channels_; }
  bool empty() const { return values_.empty(); }
  Device device() const { return values_.device(); }

  /// All `height * width * channels` values.
  View<T> values() { return values_; }
  View<const T> values() const { return values_; }

 private:
  Buffer<T> values_;
  int width_ = 0;
  int height_ = 0;
  int channels_ = 0;
};

}  // namespace trilume
