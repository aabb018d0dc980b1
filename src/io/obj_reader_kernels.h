#pragma once

#include "core/kernel.h"
#include "io/obj_window.h"

namespace trilume {

/// A copy from the host would have to queue behind the text that is being uploaded.
struct ClearFindings {
  Span<ObjFindings> findings;

  TRILUME_HD void operator()(Index i) const { findings[i] = {}; }
};
TRILUME_KERNEL(ClearFindings);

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
