#pragma once

#include "trilume/image/image_view.h"

namespace trilume {

/// Scratch memory that holds one image after another, and grows when it must.
class ScratchImage {
 public:
  /// The pixels are not initialised, and the view is valid until the next call.
  MutableImageView make(Context& context, ScalarType type, int width, int height, int channels,
                        Index count = 1) {
    const Index size = count * height * width * channels * size_of(type);
    if (bytes_.size() < size) bytes_ = {context, size};
    return packed_view(bytes_.data(), type, width, height, channels, context.device(), count);
  }
  MutableImageView make_like(Context& context, const ImageView& other) {
    return make(context, other.type, other.width, other.height, other.channels, other.count);
  }

 private:
  Buffer<std::byte> bytes_;
};

}  // namespace trilume
