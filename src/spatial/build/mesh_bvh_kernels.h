#pragma once

#include "trilume/core/box.h"

#include "core/parallel/kernel.h"
#include "mesh/corners.h"
#include "spatial/build/item_bounds.h"
#include "spatial/scene_view.h"

namespace trilume {

/// Writes each triangle's bounding box, and reduces the boxes to their bounds.
struct BoxTriangles : BoundsOfItems {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<Box3f> boxes;

  TRILUME_HD Value operator()(Index i) const {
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

}  // namespace trilume
