#pragma once

#include "core/parallel/kernel.h"
#include "spatial/build/morton.h"
#include "spatial/neighbors/point_bvh.h"

namespace trilume {

/// Writes each point's Morton code. Repeated points get the largest code, so that they sort last.
struct CodeDistinctPoints {
  MortonGrid grid;
  float scale;
  Span<const Vec3f> points;
  Span<const std::uint32_t> firsts;
  Span<std::uint64_t> codes;

  TRILUME_HD void operator()(Index i) const {
    codes[i] = firsts[i] == i ? grid.code(points[i] * scale) : UINT64_MAX;
  }
};
TRILUME_KERNEL(CodeDistinctPoints);

struct FillPointLeaves {
  float scale;
  Span<const Vec3f> points;
  Span<const std::uint32_t> rows;
  Span<Vec3f> sorted_points;
  Span<Box3f> boxes;

  TRILUME_HD void operator()(Index leaf) const {
    const Index begin = leaf * PointBvhView::leaf_size;
    const Index end = minimum(begin + PointBvhView::leaf_size, sorted_points.size());
    Box3f box;
    for (Index k = begin; k < end; ++k) {
      sorted_points[k] = points[rows[k]] * scale;
      box = merged(box, sorted_points[k]);
    }
    boxes[boxes.size() / 2 + leaf] = box;
  }
};
TRILUME_KERNEL(FillPointLeaves);

struct JoinPointBoxes {
  Index first_node;
  Span<Box3f> boxes;

  TRILUME_HD void operator()(Index i) const {
    const Index node = first_node + i;
    boxes[node] = merged(boxes[2 * node], boxes[2 * node + 1]);
  }
};
TRILUME_KERNEL(JoinPointBoxes);

}  // namespace trilume
