#pragma once

#include "core/backend.h"
#include "image/pixels.h"

namespace trilume {

void swap_axes(Cuda on, const ImageView& in, const MutableImageView& out);

}  // namespace trilume
