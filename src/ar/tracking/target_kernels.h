#pragma once

#include "trilume/image/image_view.h"

#include "core/math/rounding.h"
#include "core/parallel/kernel.h"

namespace trilume {
namespace ar {

/// Composites a picture's grey over white, with the picture's last channel as alpha.
struct CompositeOverWhite {
  ImageView picture;
  MutableImageView gray;

  TRILUME_HD void operator()(Index i) const {
    const int x = static_cast<int>(i) % gray.width;
    const int y = static_cast<int>(i) / gray.width;
    const int k = (x + 1) * picture.channels - 1;
    const float alpha =
        picture.type == ScalarType::uint8    ? float_from(picture.row<std::uint8_t>(y)[k]) / 255
        : picture.type == ScalarType::uint16 ? float_from(picture.row<std::uint16_t>(y)[k]) / 65535
                                             : minimum(picture.row<float>(y)[k], 1.0f);
    std::uint8_t& value = gray.row<std::uint8_t>(y)[x];
    value = rounded_to<std::uint8_t>(255 + (float_from(value) - 255) * alpha);
  }
};

}  // namespace ar

TRILUME_KERNEL(ar::CompositeOverWhite);

}  // namespace trilume
