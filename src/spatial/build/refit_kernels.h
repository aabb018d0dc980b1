#pragma once

// BVH refitting: the topology stays, and the boxes are recomputed from the leaves up.

#include "core/parallel/kernel.h"
#include "spatial/node_grid.h"
#include "spatial/scene_view.h"

namespace trilume {

struct MoveCorners {
  Span<const Vec3f> positions;
  Span<const std::int32_t> indices;
  Span<BvhCorner> corners;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t corner = static_cast<std::uint32_t>(i) % 3;
    corners[i].point = positions[indices[Index{3} * corners[i - corner].word + corner]];
  }
};
TRILUME_KERNEL(MoveCorners);

/// Fits one level's nodes to their triangles and to the level below.
struct RefitLevel {
  static constexpr int block_size = 64;
  static constexpr Index grain = 512;
  MeshView bvh;
  Index first;
  Span<WideNode> nodes;
  /// Each node's box before quantisation, so that rounding does not add up from level to level.
  Span<Box3f> boxes;

  TRILUME_HD void operator()(Index i) const {
    const WideNode old = nodes[first + i];
    Box3f slots[WideNode::slots];
    Box3f box;
    TRILUME_UNROLL
    for (int slot = 0; slot < WideNode::slots; ++slot) {
      if (old.child_slots() >> slot & 1U) slots[slot] = boxes[old.child_in(slot)];
      TRILUME_UNROLL
      for (int bit = slot; bit < WideNode::child_shift; bit += WideNode::slots) {
        if ((old.contents >> bit & 1U) == 0) continue;
        slots[slot] = merged(slots[slot], bvh.triangle(old.item_at(bit)).box());
      }
      box = merged(box, slots[slot]);
    }
    nodes[first + i] =
        quantize(old, box, [&](int slot) { return slots[slot].empty() ? box : slots[slot]; });
    boxes[first + i] = box;
  }
};
TRILUME_KERNEL(RefitLevel);

}  // namespace trilume
