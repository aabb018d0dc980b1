#pragma once

#include "image/pixels.h"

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
  /// Returns the image if it is on the context's device, and otherwise a copy of it there.
  ImageView on_device(Context& context, const ImageView& image) {
    if (image.device == context.device()) return image;
    const MutableImageView copy =
        make(context, image.type, image.width, image.height, image.channels, image.count);
    copy_image(context, image, copy);
    return copy;
  }

 private:
  Buffer<std::byte> bytes_;
};

}  // namespace trilume
