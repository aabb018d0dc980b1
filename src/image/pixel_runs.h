#pragma once

#include "image/pixels.h"

namespace trilume {

/// The pixels of one row from `begin` up to `end`.
struct PixelRun {
  Index image;
  int y;
  int begin;
  int end;
};

/// Cuts images into the items of a kernel: single pixels on a GPU, so that a warp reads
/// neighbours, and long runs on a CPU, so that an item's place is seldom computed.
class PixelRuns {
 public:
  /// The fewest items that are worth a CPU task.
  static constexpr Index grain = 256;

  explicit PixelRuns(const ImageView& images)
      : width_(images.width),
        height_(images.height),
        length_(images.device.is_cpu() ? 256 : 1),
        in_row_(static_cast<int>(divide_up(width_, length_))),
        size_(images.count * height_ * in_row_) {}

  Index size() const { return size_; }

  TRILUME_INLINE PixelRun at(Index i) const {
    const Index row = i / in_row_;
    const Index image = row < height_ ? 0 : row / height_;
    const int begin = static_cast<int>(i - row * in_row_) * length_;
    return {image, static_cast<int>(row - image * height_), begin,
            minimum(begin + length_, width_)};
  }

 private:
  int width_;
  int height_;
  int length_;
  int in_row_;
  Index size_;
};

}  // namespace trilume
