#pragma once

// Conversions between planar YCbCr and 8-bit RGB. All data is on the context's device.

#include "video/frame_layout.h"

namespace trilume::video {

/// Converts to RGB. Each pixel takes the chroma sample that covers it, with no interpolation.
void yuv_to_rgb(Context& context, const std::byte* planes, const FrameLayout& layout,
                const MutableImageView& rgb);

/// Converts to 8-bit 4:2:0 of limited range. Where the layout is larger than the image, the image's
/// edge repeats.
void rgb_to_yuv(Context& context, const ImageView& image, const FrameLayout& layout,
                std::byte* planes);

}  // namespace trilume::video
