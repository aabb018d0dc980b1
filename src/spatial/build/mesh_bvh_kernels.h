#pragma once

#include "core/parallel/kernel.h"
#include "mesh/corners.h"
#include "spatial/build/binary_bvh_kernels.h"
#include "spatial/node_grid.h"
#include "spatial/scene_view.h"

namespace trilume {

/// Writes each triangle's bounding box, and reduces the boxes to their bounds.
struct BoxTriangles : BoundsOfItems {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<Box3f> boxes;

  TRILUME_HD ItemBounds operator()(Index i) const {
    return of(boxes[i] = box_of(corners_of<float>(positions, triangles[i])));
  }
};
TRILUME_REDUCTION(BoxTriangles);

/// Copies the triangles into the BVH's order. It runs once for each corner, so that neighbouring
/// threads write neighbouring words.
struct GatherCorners {
  Span<const Vec3f> positions;
  Span<const std::int32_t> corners;
  Span<const std::uint32_t> items;
  /// The pieces that `items` refers to. It is empty when the items are whole triangles.
  Span<const TrianglePiece> pieces;
  Span<BvhCorner> gathered;

  TRILUME_HD void operator()(Index i) const {
    const auto place = static_cast<std::uint32_t>(i);
    const std::uint32_t item = items[place / 3];
    const auto [triangle, piece] = pieces.empty() ? TrianglePiece{item, {}} : pieces[item];
    const std::uint32_t corner = place % 3;
    gathered[i] = {positions[corners[Index{3} * triangle + corner]], corner == 0   ? triangle
                                                                     : corner == 1 ? piece.measures
                                                                                   : piece.place};
  }
};
TRILUME_KERNEL(GatherCorners);

// Refitting keeps the topology, and recomputes the boxes from the leaves up.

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
