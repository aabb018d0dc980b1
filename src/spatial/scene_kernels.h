#pragma once

#include "trilume/core/box.h"

#include "core/kernel.h"
#include "mesh/corners.h"
#include "spatial/traverse.h"

namespace trilume {

struct BoxTriangles {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<Box3f> boxes;

  TRILUME_HD void operator()(Index i) const {
    const Corners<float> p = corners_of<float>(positions, triangles[i]);
    // Adding zero turns -0 into 0, so that the order of merging boxes cannot matter.
    boxes[i] = {lesser(p.a, lesser(p.b, p.c)) + Vec3f{}, greater(p.a, greater(p.b, p.c)) + Vec3f{}};
  }
};
TRILUME_KERNEL(BoxTriangles);

struct GatherTriangles {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> items;
  Span<TreeTriangle> gathered;

  TRILUME_HD void operator()(Index i) const {
    const Corners<float> p = corners_of<float>(positions, triangles[items[i]]);
    gathered[i] = {.a = p.a, .index = static_cast<std::int32_t>(items[i]), .b = p.b, .c = p.c};
  }
};
TRILUME_KERNEL(GatherTriangles);

struct LookUpItems {
  Span<const std::uint32_t> table;
  Span<std::uint32_t> items;

  TRILUME_HD void operator()(Index i) const { items[i] = table[items[i]]; }
};
TRILUME_KERNEL(LookUpItems);

}  // namespace trilume
