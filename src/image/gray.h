#pragma once

#include "core/backend.h"
#include "image/pixels.h"

namespace trilume {

template <int Channels, class T>
TRILUME_INLINE T gray_of(const T* pixel) {
  if constexpr (Channels < 3) {
    return pixel[0];
  } else if constexpr (std::is_same_v<T, float>) {
    return std::fma(0.587f, pixel[1], std::fma(0.299f, pixel[0], 0.114f * pixel[2]));
  } else {
    return static_cast<T>((299U * pixel[0] + 587U * pixel[1] + 114U * pixel[2] + 500) / 1000);
  }
}

void make_gray(Cuda on, const ImageView& in, const MutableImageView& out);

}  // namespace trilume
