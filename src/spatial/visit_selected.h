#pragma once

#include "spatial/node_grid.h"

namespace trilume {

/// Returns how far an item may reach past the decoded box of its slot.
TRILUME_INLINE float decoding_error(const WideNode& node) { return node.reach * 0x1p-20f; }

/// Traverses a BVH depth first. `select(node)` returns a bit for each slot to enter. It calls
/// `visit(item)` for each item that it reaches, until one returns true, and then returns true.
template <class Select, class Visit>
TRILUME_INLINE bool visit_selected(const WideNode* nodes, const Select& select,
                                   const Visit& visit) {
  struct Pending {
    std::uint32_t node;
    std::uint32_t slots;
  };
  Pending stack[max_bvh_depth + 1];
  int depth = 0;
  for (std::uint32_t index = 0;;) {
    LoadedNode node = nodes[index];
    const std::uint32_t slots = select(node);
    for (PendingItems items = PendingItems::of(node, node.contents & slots * WideNode::every_byte);
         !items.empty();) {
      if (visit(items.take())) return true;
    }
    Pending next{index, slots & node.child_slots()};
    if (next.slots == 0) {
      if (depth == 0) return false;
      next = stack[--depth];
    }
    index = nodes[next.node].child_in(lowest_bit(next.slots));
    next.slots &= next.slots - 1;
    if (next.slots != 0) stack[depth++] = next;
  }
}

}  // namespace trilume
