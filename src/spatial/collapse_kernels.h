#pragma once

// Turns a binary tree into a wide one, a level at a time.

#include "core/atomic.h"
#include "core/kernel.h"
#include "spatial/binary_tree.h"
#include "spatial/wide_node.h"

namespace trilume {

/// A node's grid along one axis. Steps are powers of two, so only the subtraction rounds, and the
/// box test's padding covers that.
class GridAxis {
 public:
  TRILUME_INLINE GridAxis(float min, float max) : min_(min) {
    const auto least_step = bit_cast<std::uint32_t>((max - min) * (1.0f / 254.5f));
    exponent_ = maximum((least_step + 0x7FFFFFU) >> 23, 1U);
    per_step_ = bit_cast<float>((254 - exponent_) << 23);
  }

  TRILUME_INLINE std::uint32_t stored_exponent() const { return exponent_ + WideNode::step_shift; }
  TRILUME_INLINE float side() const { return bit_cast<float>((exponent_ + 8) << 23); }
  TRILUME_INLINE std::uint32_t below(float x) const {
    return static_cast<std::uint32_t>((x - min_) * per_step_);
  }
  TRILUME_INLINE std::uint32_t above(float x) const {
    return static_cast<std::uint32_t>(std::ceil((x - min_) * per_step_));
  }

 private:
  float min_;
  float per_step_;
  std::uint32_t exponent_;
};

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
    WideNode node = quantize(members, seating, contents, box);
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

  /// An empty slot repeats member 0's box, which `contents` then masks.
  TRILUME_INLINE static WideNode quantize(const Members& members, std::uint32_t seating,
                                          std::uint32_t contents, const Box3f& box) {
    const GridAxis grid[3] = {
        {box.min.x, box.max.x}, {box.min.y, box.max.y}, {box.min.z, box.max.z}};
    WideNode node{.corner = box.min, .contents = contents};
    TRILUME_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      node.exponents |= grid[axis].stored_exponent() << (8 * axis);
      node.reach = maximum(node.reach, 16 * grid[axis].side());
    }
    TRILUME_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      const Box3f held = members.nodes[member_at(seating, slot)].box();
      TRILUME_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        node.low[axis][slot / 4] |= grid[axis].below(held.min[axis]) << (8 * (slot % 4));
        node.high[axis][slot / 4] |= grid[axis].above(held.max[axis]) << (8 * (slot % 4));
      }
    }
    return node;
  }
};
TRILUME_KERNEL(CollapseLevel);

}  // namespace trilume
