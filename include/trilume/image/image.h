#pragma once

#include "trilume/core/buffer.h"

namespace trilume {

/// Pixels on a device: top row first, channels interleaved, rows packed.
template <class T>
class Image {
 public:
  Image() = default;
  /// The pixels are not initialised. Throws OutOfMemory.
  Image(Context& context, int width, int height, int channels, bool has_alpha = false)
      : values_(context, Index{width} * height * channels),
        width_(width),
        height_(height),
        channels_(channels),
        has_alpha_(has_alpha) {}

  int width() const { return width_; }
  int height() const { return height_; }
  int channels() const { return channels_; }
  /// Whether the last of two or four channels is straight alpha, by which kernels weight the
  /// colours. Pictures from files and from the renderer have this set.
  bool has_alpha() const { return has_alpha_; }
  void set_has_alpha(bool has_alpha) { has_alpha_ = has_alpha; }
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
  bool has_alpha_ = false;
};

}  // namespace trilume
