#pragma once

#include "image/alpha.h"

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
    MutableImageView copy =
        make(context, image.type, image.width, image.height, image.channels, image.count);
    copy.has_alpha = image.has_alpha;
    copy_image(context, image, copy);
    return copy;
  }
  /// Returns an image that is on the context's device if it has no alpha, and otherwise a copy that
  /// `flatten` has composited over a grey.
  ImageView flattened(Context& context, const ImageView& image, float grey) {
    if (!has_alpha_channel(image)) return image;
    const MutableImageView flat =
        make(context, image.type, image.width, image.height, image.channels - 1, image.count);
    flatten(context, image, grey, flat);
    return flat;
  }

 private:
  Buffer<std::byte> bytes_;
};

}  // namespace trilume
