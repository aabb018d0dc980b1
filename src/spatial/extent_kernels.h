#pragma once

#include "core/math/affine.h"
#include "core/math/bisect.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"
#include "spatial/visit_selected.h"

namespace trilume {

/// The base of the searches for the largest of some measure over the corners of triangles, or over
/// all positions if there are no triangles.
struct FindLargest {
  struct Value {
    double largest = -INFINITY;
  };
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;

  TRILUME_INLINE Index size() const {
    return triangles.empty() ? positions.size() : triangles.size();
  }
  TRILUME_INLINE Corners<double> corners(Index i) const {
    const auto point = static_cast<std::int32_t>(i);
    return corners_of<double>(positions,
                              triangles.empty() ? Vec3i{point, point, point} : triangles[i]);
  }
  TRILUME_HD static Value combine(Value a, Value b) { return {maximum(a.largest, b.largest)}; }
};

/// Makes the boxes of a search's items, for a BVH.
struct BoxSearchedItems {
  FindLargest items;
  Span<Box3f> boxes;

  TRILUME_HD void operator()(Index i) const {
    const Corners<double> p = items.corners(i);
    boxes[i] = box_of({cast<float>(p.a), cast<float>(p.b), cast<float>(p.c)});
  }
};
TRILUME_KERNEL(BoxSearchedItems);

/// Returns the corner of a box that lies farthest along a direction.
TRILUME_INLINE Vec3d farthest_corner(const Box3d& box, Vec3d direction) {
  return {direction.x < 0 ? box.min.x : box.max.x, direction.y < 0 ? box.min.y : box.max.y,
          direction.z < 0 ? box.min.z : box.max.z};
}

// Each search's `bound` is at least its measure of any point in a box, rounding included.

/// The measure is the dot product with `direction`, plus `shift`.
struct FindExtent : FindLargest {
  Vec3d direction;
  double shift;

  TRILUME_INLINE double bound(const Box3d& box) const {
    return dot(farthest_corner(box, direction), direction) + shift;
  }
  TRILUME_HD Value operator()(Index i) const {
    const Corners<double> p = corners(i);
    return {max_component(Vec3d{dot(p.a, direction), dot(p.b, direction), dot(p.c, direction)}) +
            shift};
  }
};
TRILUME_REDUCTION(FindExtent);

/// The measure is the squared distance from zero, after a transform.
struct FindReach : FindLargest {
  Affine<double> transform;

  TRILUME_INLINE double measure(Vec3d point) const {
    const Vec3d moved = transform.point(point);
    return dot(moved, moved);
  }
  TRILUME_INLINE double bound(const Box3d& box) const {
    const auto reach = [&](Vec3d row, double offset) {
      return maximum(fused_dot(row, farthest_corner(box, row), offset),
                     -fused_dot(row, farthest_corner(box, -row), offset));
    };
    const Vec3d moved{reach(transform.x, transform.offset.x),
                      reach(transform.y, transform.offset.y),
                      reach(transform.z, transform.offset.z)};
    return dot(moved, moved);
  }
  TRILUME_HD Value operator()(Index i) const {
    const Corners<double> p = corners(i);
    return {max_component(Vec3d{measure(p.a), measure(p.b), measure(p.c)})};
  }
};
TRILUME_REDUCTION(FindReach);

/// Runs many searches as one. Each has the items from its start to the next one's.
template <class Search>
struct FindLargestOfAll {
  Span<const Search> searches;
  Span<const Index> starts;

  TRILUME_HD FindLargest::Value operator()(Index i) const {
    const Index own = first_where(starts.size(), [&](Index k) { return starts[k] > i; }) - 1;
    return searches[own](i - starts[own]);
  }
  TRILUME_HD static FindLargest::Value combine(FindLargest::Value a, FindLargest::Value b) {
    return FindLargest::combine(a, b);
  }
};
TRILUME_REDUCTION(FindLargestOfAll<FindExtent>);
TRILUME_REDUCTION(FindLargestOfAll<FindReach>);

/// Runs many searches of one mesh, each through a BVH over its items. It enters only the boxes that
/// could hold more than the largest so far.
template <class Search>
struct FindLargestInBvh {
  static constexpr int block_size = 128;
  static constexpr Index grain = 64;
  Span<const Search> searches;
  const WideNode* nodes;
  const std::uint32_t* items;
  double known;

  TRILUME_HD FindLargest::Value operator()(Index i) const {
    const Search search = searches[i];
    double largest = known;
    const auto promising = [&](const WideNode& node) {
      const Vec3d margin = Vec3d{1, 1, 1} * double{decoding_error(node)};
      const Vec3d low = cast<double>(node.corner) - margin;
      const Vec3d high = cast<double>(node.corner) + margin;
      std::uint32_t slots = 0;
      TRILUME_UNROLL
      for (int slot = 0; slot < WideNode::slots; ++slot) {
        const Box3f offsets = slot_offsets(node, slot);
        const Box3d box{low + cast<double>(offsets.min), high + cast<double>(offsets.max)};
        slots |= search.bound(box) > largest ? 1U << slot : 0;
      }
      return slots;
    };
    visit_selected(nodes, promising, [&](std::uint32_t item) {
      largest = maximum(largest, search(items[item]).largest);
      return false;
    });
    return {largest};
  }
  TRILUME_HD static FindLargest::Value combine(FindLargest::Value a, FindLargest::Value b) {
    return FindLargest::combine(a, b);
  }
};
TRILUME_REDUCTION(FindLargestInBvh<FindExtent>);
TRILUME_REDUCTION(FindLargestInBvh<FindReach>);

}  // namespace trilume
