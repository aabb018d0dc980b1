#pragma once

// Turns a binary tree into a wide one, a level at a time.

#include "core/atomic.h"
#include "core/kernel.h"
#include "spatial/binary_tree.h"
#include "spatial/node_grid.h"

namespace trilume {

struct CollapseLevel {
  static constexpr int block_size = 64;
  static constexpr Index grain = 256;
  static constexpr int slots = WideNode::slots;

  Span<const BinaryNode> binary;
  std::uint32_t leaves;
  /// Whether a slot may hold two items.
  bool pair_items;
  /// The level's first wide node.
  std::uint32_t first;
  /// The binary node that each wide node stands for.
  Span<std::uint32_t> sources;
  /// How many wide nodes and items have places.
  Span<std::uint32_t> counts;
  Span<WideNode> nodes;
  Span<std::uint32_t> items;

  /// The binary nodes that fill a wide node's slots.
  struct Members {
    BinaryNode nodes[slots];
    std::uint32_t ids[slots];
    /// Negative for a member that is one or two items.
    float areas[slots];
    int count = 0;
  };

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t source = sources[first + i];
    Members members;
    set_member(members, members.count++, source);
    const Box3f box = members.nodes[0].box();
    open_largest(members);

    std::uint32_t contents = 0;
    const std::uint32_t seating = assign_slots(members, box, contents);
    // An empty slot repeats member 0's box, which `contents` then masks.
    WideNode node =
        quantize(box, [&](int slot) { return members.nodes[member_at(seating, slot)].box(); });
    node.contents = contents;
    node.first_child = atomic_reserve(counts[0], count_bits(contents >> WideNode::child_shift));
    node.first_item = atomic_reserve(counts[1], count_bits(contents & WideNode::item_bits));
    nodes[first + i] = node;

    for (std::uint32_t bits = contents; bits != 0; bits &= bits - 1) {
      const int bit = lowest_bit(bits);
      const int member = member_at(seating, bit % slots);
      const BinaryNode& held = members.nodes[member];
      if (bit >= WideNode::child_shift) {
        sources[node.first_child++] = members.ids[member];
      } else if (members.ids[member] < leaves) {
        items[node.first_item++] = held.left;
      } else {
        items[node.first_item++] = binary[bit < slots ? held.left : held.right].left;
      }
    }
  }

  TRILUME_INLINE void set_member(Members& members, int k, std::uint32_t id) const {
    const BinaryNode node = binary[id];
    const bool is_items = id < leaves || (pair_items && node.left < leaves && node.right < leaves);
    members.nodes[k] = node;
    members.ids[k] = id;
    members.areas[k] = is_items ? -1 : half_area(node.box());
  }

  TRILUME_INLINE void open_largest(Members& members) const {
    while (members.count < slots) {
      int largest = 0;
      float area = members.areas[0];
      for (int k = 1; k < members.count; ++k) {
        if (members.areas[k] > area) {
          area = members.areas[k];
          largest = k;
        }
      }
      if (area < 0) return;
      const std::uint32_t left = members.nodes[largest].left;
      set_member(members, members.count++, members.nodes[largest].right);
      set_member(members, largest, left);
    }
  }

  /// A seating has four bits for each slot: the member there.
  TRILUME_INLINE static int member_at(std::uint32_t seating, int slot) {
    return static_cast<int>(seating >> (4 * slot) & 0xFU);
  }

  /// Children go first, each time the one that lies farthest toward a free slot's corner.
  TRILUME_INLINE std::uint32_t assign_slots(const Members& members, const Box3f& box,
                                            std::uint32_t& contents) const {
    std::uint32_t waiting = 0;
    for (int k = 0; k < members.count; ++k) waiting |= members.areas[k] >= 0 ? 1U << k : 0;
    std::uint32_t rest = ((1U << members.count) - 1) & ~waiting;
    std::uint32_t free = 0xFF;
    std::uint32_t seating = 0;
    while (waiting != 0) {
      float best_score = -INFINITY;
      int best = 0;
      for (std::uint32_t bits = waiting; bits != 0; bits &= bits - 1) {
        const int k = lowest_bit(bits);
        const Vec3f d = members.nodes[k].box().center() - box.center();
        TRILUME_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
          const float score =
              (slot & 1 ? d.x : -d.x) + (slot & 2 ? d.y : -d.y) + (slot & 4 ? d.z : -d.z);
          if ((free >> slot & 1U) != 0 && score > best_score) {
            best_score = score;
            best = k * slots + slot;
          }
        }
      }
      const int slot = best % slots;
      seating |= static_cast<std::uint32_t>(best / slots) << (4 * slot);
      contents |= 1U << (WideNode::child_shift + slot);
      waiting ^= 1U << (best / slots);
      free ^= 1U << slot;
    }
    for (; rest != 0; rest &= rest - 1, free &= free - 1) {
      const int k = lowest_bit(rest);
      seating |= static_cast<std::uint32_t>(k) << (4 * lowest_bit(free));
      contents |= (members.ids[k] < leaves ? 0x001U : 0x101U) << lowest_bit(free);
    }
    return seating;
  }
};
TRILUME_KERNEL(CollapseLevel);

}  // namespace trilume
