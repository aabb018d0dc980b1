#pragma once

#include "trilume/core/vec.h"

#include "core/parallel/kernel.h"

namespace trilume {

struct MakePointTriangles {
  Span<Vec3i> triangles;

  TRILUME_HD void operator()(Index i) const {
    const auto point = static_cast<std::int32_t>(i);
    triangles[i] = {point, point, point};
  }
};
TRILUME_KERNEL(MakePointTriangles);

}  // namespace trilume
