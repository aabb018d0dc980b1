#pragma once

#include "core/parallel/kernel.h"
#include "spatial/sign/overlaps.h"

namespace trilume {

/// Says for each box whether it overlaps another that has one of the flags that it wants.
struct FindNeighbours {
  static constexpr Index grain = 256;
  /// A BVH over the boxes.
  const WideNode* nodes;
  Span<const std::uint32_t> items;
  Span<const Box3f> boxes;
  Span<const std::uint8_t> flags;
  Span<const std::uint8_t> wanted;
  Span<std::uint8_t> found;

  TRILUME_HD void operator()(Index i) const {
    const bool has_one = visit_overlaps(nodes, boxes[i], [&](std::uint32_t item) {
      const Index other = items[item];
      return other != i && (flags[other] & wanted[i]) != 0 && boxes_overlap(boxes[other], boxes[i]);
    });
    found[i] = has_one ? 1 : 0;
  }
};
TRILUME_KERNEL(FindNeighbours);

}  // namespace trilume
