#pragma once

// Square patches of a picture on the host, for comparing the picture with itself.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "trilume/core/vec.h"

#include "image/pixels.h"

namespace trilume::ar {

/// A patch's values, less their mean and scaled to a length of 1.
using Patch = std::vector<float>;

/// Returns the normalised cross-correlation of two patches.
inline float correlation(const Patch& a, const Patch& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0f);
}

class Patches {
 public:
  /// It copies the picture, which is grey bytes. A patch has `reach` samples on each side of its
  /// centre, which are `stride` pixels apart.
  Patches(Context& context, const ImageView& picture, int reach, int stride)
      : size_{picture.width, picture.height},
        reach_(reach),
        stride_(stride),
        pixels_(Index{size_.x} * size_.y) {
    copy_image(context, picture, {pixels_.data(), size_.x, size_.y, 1, Device::cpu()});
  }

  bool contains(Vec2i at) const {
    return at.x >= 0 && at.y >= 0 && at.x < size_.x && at.y < size_.y;
  }

  /// Beyond the picture's edges, a patch has the nearest edge's values.
  Patch at(Vec2i center) const {
    Patch patch;
    patch.reserve((2 * reach_ + 1) * (2 * reach_ + 1));
    for (int dy = -reach_; dy <= reach_; ++dy) {
      const Index y = std::clamp(center.y + stride_ * dy, 0, size_.y - 1);
      for (int dx = -reach_; dx <= reach_; ++dx)
        patch.push_back(pixels_[y * size_.x + std::clamp(center.x + stride_ * dx, 0, size_.x - 1)]);
    }
    const float mean = std::reduce(patch.begin(), patch.end()) / static_cast<float>(patch.size());
    for (float& value : patch) value -= mean;
    const float size = std::sqrt(correlation(patch, patch) + 1);
    for (float& value : patch) value /= size;
    return patch;
  }

 private:
  Vec2i size_;
  int reach_;
  int stride_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace trilume::ar
