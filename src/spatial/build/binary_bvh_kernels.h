#pragma once

#include "core/parallel/kernel.h"
#include "spatial/build/binary_bvh.h"
#include "spatial/build/bvh.h"
#include "spatial/build/morton.h"

namespace trilume {

/// The base of a reduction over items' boxes.
struct BoundsOfItems {
  TRILUME_INLINE static ItemBounds of(Box3f box) {
    return {box, {box.center(), box.center()}, half_area(box)};
  }
  TRILUME_HD static ItemBounds combine(const ItemBounds& a, const ItemBounds& b) {
    return {merged(a.boxes, b.boxes), merged(a.centers, b.centers),
            maximum(a.largest_area, b.largest_area)};
  }
};

struct BoundItems : BoundsOfItems {
  Span<const Box3f> boxes;

  TRILUME_HD ItemBounds operator()(Index i) const { return of(boxes[i]); }
};
TRILUME_REDUCTION(BoundItems);

struct FindMortonCodes {
  Span<const Box3f> boxes;
  MortonGrid grid;
  /// How many of the leading bits to keep.
  int bits;
  Span<std::uint64_t> codes;
  Span<std::uint32_t> items;

  TRILUME_HD void operator()(Index i) const {
    codes[i] = grid.code(boxes[i].center()) >> (MortonGrid::bits - bits);
    items[i] = static_cast<std::uint32_t>(i);
  }
};
TRILUME_KERNEL(FindMortonCodes);

/// Counts the sorted Morton codes that many items share, which shows that the codes are too short.
struct CountCrowded {
  static constexpr Index crowd = 8;
  Span<const std::uint64_t> codes;

  TRILUME_HD Index operator()(Index i) const {
    return i >= crowd && codes[i] == codes[i - crowd] ? 1 : 0;
  }
};
TRILUME_REDUCTION(CountCrowded);

struct FindCenters {
  Span<const Box3f> boxes;
  Span<Vec3f> centers;

  TRILUME_HD void operator()(Index i) const { centers[i] = boxes[i].center(); }
};
TRILUME_KERNEL(FindCenters);

struct MakeLeaves {
  Span<const Box3f> boxes;
  Span<const std::uint32_t> items;
  Span<BinaryNode> nodes;

  TRILUME_HD void operator()(Index i) const {
    const Box3f box = boxes[items[i]];
    nodes[i] = {box.min, items[i], box.max, 0};
  }
};
TRILUME_KERNEL(MakeLeaves);

/// Builds one level of a balanced BVH, by joining runs of `width` leaves in pairs. The node that
/// joins two runs is numbered n plus the second run's first leaf.
struct JoinRuns {
  Span<BinaryNode> nodes;
  Index leaves;
  Index width;

  TRILUME_HD void operator()(Index i) const {
    const Index second = (2 * i + 1) * width;
    if (second >= leaves) return;
    const std::uint32_t left = root_of(second - width, width, leaves);
    const std::uint32_t right = root_of(second, width, leaves);
    const Box3f box = merged(nodes[left].box(), nodes[right].box());
    nodes[leaves + second] = {box.min, left, box.max, right};
  }

  TRILUME_HD static std::uint32_t root_of(Index first, Index width, Index leaves) {
    Index half = width / 2;
    while (half > 0 && first + half >= leaves) half /= 2;
    return static_cast<std::uint32_t>(half == 0 ? first : leaves + first + half);
  }
};
TRILUME_KERNEL(JoinRuns);

}  // namespace trilume
