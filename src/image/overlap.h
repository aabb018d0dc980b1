#pragma once

#include "trilume/image/image_view.h"

namespace trilume {

/// Whether two images on one device share any byte.
bool overlap(const ImageView& a, const ImageView& b);

}  // namespace trilume
