#pragma once

// Collapses a binary BVH to a wide one, from the root down and a level at a time. Each wide node
// starts as one binary node, and greedily replaces its member of the largest surface area by that
// member's children until its eight slots are full.

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "spatial/build/binary_bvh.h"
#include "spatial/node_grid.h"

namespace trilume {

struct CollapseLevel {
  static constexpr int block_size = 64;
  static constexpr int slots = WideNode::slots;
  static constexpr int first_level_size = 1;

  Span<const BinaryNode> binary;
  std::uint32_t leaves;
  /// Whether a slot may hold two items.
  bool pair_items;
  int level;
  /// The binary node that each wide node stands for.
  Span<std::uint32_t> sources;
  /// The number of items stored so far, followed by the number of nodes in each level.
  Span<std::uint32_t> counts;
  Span<WideNode> nodes;
  Span<std::uint32_t> items;

  /// The binary nodes that fill a wide node's slots.
  struct Members {
    std::uint32_t ids[slots];
    /// Each member's half area. It is negative for a leaf of one or two items, and for an unused
    /// entry.
    float areas[slots];
    int count;

    // With no index that is known only at run time, the arrays stay in a GPU's registers.
    TRILUME_INLINE std::uint32_t id(int member) const {
#ifdef __CUDA_ARCH__
      std::uint32_t result = ids[0];
      TRILUME_UNROLL
      for (int k = 1; k < slots; ++k) result = k == member ? ids[k] : result;
      return result;
#else
      return ids[member];
#endif
    }
    TRILUME_INLINE void set(int member, std::uint32_t id, float area) {
#ifdef __CUDA_ARCH__
      TRILUME_UNROLL
      for (int k = 0; k < slots; ++k) {
        ids[k] = k == member ? id : ids[k];
        areas[k] = k == member ? area : areas[k];
      }
#else
      ids[member] = id;
      areas[member] = area;
#endif
    }
  };

  /// A wide node whose children and items have not been allocated yet.
  struct Plan {
    Box3f box;
    Members members;
    std::uint32_t contents;
    std::uint32_t slot_map;

    TRILUME_INLINE std::uint32_t children() const {
      return count_bits(contents >> WideNode::child_shift);
    }
    TRILUME_INLINE std::uint32_t items() const {
      return count_bits(contents & WideNode::item_bits);
    }
  };

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t size = level_size();
    if (i >= size) return;
    const std::uint32_t first = level_start();
    const Plan plan = plan_node(first + i);
    const std::uint32_t first_child =
        first + size + atomic_reserve(next_level_size(), plan.children());
    write_node(first + i, plan, first_child, atomic_reserve(counts[0], plan.items()));
  }

  TRILUME_INLINE std::uint32_t level_size() const { return counts[first_level_size + level]; }
  TRILUME_INLINE std::uint32_t& next_level_size() const {
    return counts[first_level_size + level + 1];
  }
  TRILUME_INLINE std::uint32_t level_start() const {
    std::uint32_t first = 0;
    for (int above = 0; above < level; ++above) first += counts[first_level_size + above];
    return first;
  }

  TRILUME_INLINE Plan plan_node(Index node) const {
    const std::uint32_t source = sources[node];
    Plan plan{binary[source].box(), open_largest(source), 0, 0};
    plan.slot_map = assign_slots(plan.members, plan.box, plan.contents);
    return plan;
  }

  TRILUME_INLINE void write_node(Index node, const Plan& plan, std::uint32_t first_child,
                                 std::uint32_t first_item) const {
    WideNode place{.contents = plan.contents};
    place.first_child = first_child;
    place.first_item = first_item;
    nodes[node] = quantize(place, plan.box, [&](int slot) {
      if ((plan.contents & WideNode::every_byte << slot) == 0) return plan.box;
      const std::uint32_t id = plan.members.id(member_at(plan.slot_map, slot));
      const BinaryNode held = binary[id];
      if (place.child_slots() >> slot & 1U) {
        sources[place.child_in(slot)] = id;
      } else if (id < leaves) {
        items[place.item_at(slot)] = held.left;
      } else {
        items[place.item_at(slot)] = binary[held.left].left;
        items[place.item_at(slot + slots)] = binary[held.right].left;
      }
      return held.box();
    });
  }

  TRILUME_INLINE float area_to_open(std::uint32_t id) const {
    if (id < leaves) return -1;
    const BinaryNode node = binary[id];
    return pair_items && node.left < leaves && node.right < leaves ? -1 : half_area(node.box());
  }

  TRILUME_INLINE Members open_largest(std::uint32_t source) const {
    Members members{{source}, {area_to_open(source), -1, -1, -1, -1, -1, -1, -1}, 1};
    for (; members.count < slots; ++members.count) {
      int largest = 0;
      float area = members.areas[0];
      TRILUME_UNROLL
      for (int k = 1; k < slots - 1; ++k) {
        largest = members.areas[k] > area ? k : largest;
        area = maximum(members.areas[k], area);
      }
      if (area < 0) break;
      const BinaryNode& opened = binary[members.id(largest)];
      const std::uint32_t left = opened.left;
      const std::uint32_t right = opened.right;
      members.set(members.count, right, area_to_open(right));
      members.set(largest, left, area_to_open(left));
    }
    return members;
  }

  /// A slot map has four bits for each slot, which hold the index of the member in that slot.
  TRILUME_INLINE static int member_at(std::uint32_t slot_map, int slot) {
    return static_cast<int>(slot_map >> (4 * slot) & 0xFU);
  }

  /// Returns the slot map. Child nodes are assigned first, greedily: each time, the one that lies
  /// farthest toward a free slot's corner. Leaves take the slots that remain.
  TRILUME_INLINE std::uint32_t assign_slots(const Members& members, const Box3f& box,
                                            std::uint32_t& contents) const {
    std::uint32_t waiting = 0;
    Vec3f offsets[slots];
    TRILUME_UNROLL
    for (int k = 0; k < slots; ++k) {
      if (members.areas[k] < 0) continue;
      waiting |= 1U << k;
      offsets[k] = binary[members.ids[k]].box().center() - box.center();
    }
    std::uint32_t rest = ((1U << members.count) - 1) & ~waiting;
    std::uint32_t free = 0xFF;
    std::uint32_t slot_map = 0;
    while (waiting != 0) {
      float best_score = -INFINITY;
      int best = 0;
      TRILUME_UNROLL
      for (int k = 0; k < slots; ++k) {
        if ((waiting >> k & 1U) == 0) continue;
        const Vec3f d = offsets[k];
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
      slot_map |= static_cast<std::uint32_t>(best / slots) << (4 * slot);
      contents |= 1U << (WideNode::child_shift + slot);
      waiting ^= 1U << (best / slots);
      free ^= 1U << slot;
    }
    for (; rest != 0; rest &= rest - 1, free &= free - 1) {
      const int k = lowest_bit(rest);
      slot_map |= static_cast<std::uint32_t>(k) << (4 * lowest_bit(free));
      contents |= (members.id(k) < leaves ? 0x001U : 0x101U) << lowest_bit(free);
    }
    return slot_map;
  }
};
TRILUME_KERNEL(CollapseLevel);

/// Clears the counts, and makes the root the first level.
struct StartCollapse {
  std::uint32_t root;
  Span<std::uint32_t> sources;
  Span<std::uint32_t> counts;

  TRILUME_HD void operator()(Index i) const {
    counts[i] = i == CollapseLevel::first_level_size ? 1 : 0;
    if (i == 0) sources[0] = root;
  }
};
TRILUME_KERNEL(StartCollapse);

}  // namespace trilume
