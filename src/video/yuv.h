#pragma once

// Between planes of Y, Cb and Cr and RGB bytes, all on the context's device.

#include "video/frame_layout.h"

namespace trilume::video {

/// Each pixel takes the chroma sample that covers it.
void yuv_to_rgb(Context& context, const std::byte* planes, const FrameLayout& layout,
                const MutableImageView& rgb);

/// To 8-bit 4:2:0 of limited range. Where the layout is larger than the image, its edge repeats.
void rgb_to_yuv(Context& context, const ImageView& image, const FrameLayout& layout,
                std::byte* planes);

}  // namespace trilume::video
