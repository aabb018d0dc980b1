#pragma once

#include "core/kernel.h"

namespace trilume {

/// Brings a file's colours to the range from 0 to 1, and makes those that it left out white.
struct FinishColors {
  Span<Vec3f> colors;
  float full_scale;

  TRILUME_HD void operator()(Index i) const {
    colors[i] = is_finite(colors[i]) ? colors[i] / full_scale : Vec3f{1, 1, 1};
  }
};
TRILUME_KERNEL(FinishColors);

}  // namespace trilume
