#pragma once

#include "core/parallel/kernel.h"

namespace trilume {

struct SubtractOrigin {
  Span<const Vec3d> coordinates;
  Vec3d origin;
  Span<Vec3f> positions;

  TRILUME_HD void operator()(Index i) const { positions[i] = cast<float>(coordinates[i] - origin); }
};
TRILUME_KERNEL(SubtractOrigin);

}  // namespace trilume
