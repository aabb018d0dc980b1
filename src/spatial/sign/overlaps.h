#pragma once

#include "spatial/visit_selected.h"

namespace trilume {

TRILUME_INLINE bool boxes_overlap(const Box3f& a, const Box3f& b) {
  return a.min.x <= b.max.x && a.min.y <= b.max.y && a.min.z <= b.max.z && b.min.x <= a.max.x &&
         b.min.y <= a.max.y && b.min.z <= a.max.z;
}

TRILUME_INLINE Box3f grown_box(const Box3f& box, float margin) {
  return {box.min - Vec3f{margin, margin, margin}, box.max + Vec3f{margin, margin, margin}};
}

/// Returns a few of float32's steps at the largest coordinate of a box.
TRILUME_INLINE float rounding_in(const Box3f& box) {
  return max_component(maximum(absolute(box.min), absolute(box.max))) * 0x1p-21f;
}

/// Calls `visit(item)` for each item of a BVH whose box overlaps `box`, until one returns true, and
/// then returns true. It also visits some items that are only near, and which those are depends on
/// the device, so `visit` must make an exact test of its own.
template <class Visit>
TRILUME_INLINE bool visit_overlaps(const WideNode* nodes, const Box3f& box, const Visit& visit) {
  const auto overlapping = [&](const WideNode& node) {
    const Box3f offsets =
        grown_box({box.min - node.corner, box.max - node.corner}, decoding_error(node));
    std::uint32_t slots = 0;
    TRILUME_UNROLL
    for (int slot = 0; slot < WideNode::slots; ++slot)
      slots |= boxes_overlap(slot_offsets(node, slot), offsets) ? 1U << slot : 0;
    return slots;
  };
  return visit_selected(nodes, overlapping, visit);
}

}  // namespace trilume
